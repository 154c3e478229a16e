#include "cpu/run/Matrix.h"

#include "cpu/run/Escape.h"
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstring>

namespace curepl::cpu {
namespace {

void requireWholeWarp(uint32_t Mask) {
  if (Mask == UINT32_MAX)
    return;
  std::fputs("error: a matrix operation was reached by only part of a warp\n", stderr);
  escape(cudaErrorLaunchFailure);
}

/// `AddProducts` takes a row of sums, an element of A and a row of B.
template <auto AddProducts, class Number>
void multiply(MatrixProduct<Number> &Product, uint32_t Mask) {
  requireWholeWarp(Mask);
  const auto [Down, Across, Depth] = Product.Size;
  using Row [[gnu::vector_size(TileRows * sizeof(Number))]] = Number;
  for (unsigned Right = 0; Right < Across; ++Right) {
    // With B in rows, the innermost loop is vector arithmetic.
    Row RowsOfB[LanesPerRow * std::tuple_size_v<decltype(Product.B)>];
    for (unsigned K = 0; K < Depth * LanesPerRow; ++K) {
      const Number *Column = &Product.B[Right * Depth + K / LanesPerRow][K % LanesPerRow];
      Row Gathered{};
      for (unsigned Index = 0; Index < TileRows; ++Index)
        Gathered[Index] = Column[Index * LanesPerRow];
      RowsOfB[K] = Gathered;
    }

    for (unsigned Left = 0; Left < Down; ++Left) {
      PerLane<Number> *Tile = &Product.Sums[2 * (Right * Down + Left)];
      for (unsigned First = 0; First < WarpSize; First += LanesPerRow) {
        Row Sums{};
        for (unsigned Column = 0; Column < TileRows; ++Column)
          Sums[Column] = Tile[Column % 2][First + Column / 2];
        for (unsigned Step = 0; Step < Depth; ++Step)
          for (unsigned Lane = 0; Lane < LanesPerRow; ++Lane)
            AddProducts(Sums, Product.A[Left * Depth + Step][First + Lane],
                        RowsOfB[Step * LanesPerRow + Lane]);
        for (unsigned Column = 0; Column < TileRows; ++Column)
          Tile[Column % 2][First + Column / 2] = Sums[Column];
      }
    }
  }
}

constexpr auto AddPlainProducts = [](auto &Sums, auto A, const auto &B) { Sums += A * B; };

template <auto AddProduct>
constexpr auto InEachColumn = [](auto &Sums, auto A, const auto &B) {
  for (unsigned Column = 0; Column < TileRows; ++Column)
    Sums[Column] = AddProduct(A, B[Column], Sums[Column]);
};

template <bool Stores, size_t ElementSize> void transferElements(MatrixTransfer &Transfer) {
  const MatrixTransfer::Form Asked = Transfer.Asked;
  constexpr size_t RegisterSize = std::max<size_t>(ElementSize, 4);
  constexpr size_t PerRegister = RegisterSize / ElementSize;
  const size_t RowStep = Asked.IsTransposed ? ElementSize : Transfer.Stride;
  const size_t ColumnStep = Asked.IsTransposed ? Transfer.Stride : ElementSize;

  for (size_t Index = 0; Index < size_t{Asked.Down} * Asked.Across * Asked.Run; ++Index) {
    const size_t Tile = Index / Asked.Run;
    const size_t Down = Asked.TilesByRows ? Tile / Asked.Across : Tile % Asked.Down;
    const size_t Across = Asked.TilesByRows ? Tile % Asked.Across : Tile / Asked.Down;
    char *Corner = Transfer.Start + Down * TileRows * RowStep +
                   (Across * LanesPerRow * Asked.Run + Index % Asked.Run) * ColumnStep;
    char *Held = &Transfer.Registers[Index / PerRegister * WarpSize * RegisterSize +
                                     Index % PerRegister * ElementSize];
    for (size_t Row = 0; Row < TileRows; ++Row)
      for (size_t Lane = 0; Lane < LanesPerRow; ++Lane, Held += RegisterSize) {
        char *Place = Corner + Row * RowStep + Lane * Asked.Run * ColumnStep;
        std::memcpy(Stores ? Place : Held, Stores ? Held : Place, ElementSize);
      }
  }
}

template <bool Stores> void transfer(MatrixTransfer &Transfer) {
  static constexpr std::array BySize{transferElements<Stores, 1>, transferElements<Stores, 2>,
                                     transferElements<Stores, 4>, transferElements<Stores, 8>};
  BySize[std::countr_zero(Transfer.Asked.ElementSize)](Transfer);
}

/// Visits the row of a tile that each lane has the address of.
void forEachRow(TileTransfer &Transfer, auto Visit) {
  for (size_t Lane = 0; Lane < Transfer.Asked.Count * TileRows; ++Lane)
    Visit(&Transfer.Tiles[Lane / TileRows][Lane % TileRows * TileRows],
          reinterpret_cast<uint16_t *>(Transfer.Rows[Lane]));
}

constexpr size_t RowSize = TileRows * sizeof(uint16_t);

} // namespace

void multiplySingles(MatrixProduct<float> &Product, uint32_t Mask) {
  // The factors are narrow enough for their product to be exact.
  multiply<AddPlainProducts>(Product, Mask);
}

void multiplyDoubles(MatrixProduct<double> &Product, uint32_t Mask) {
  multiply<InEachColumn<[](double A, double B, double Sum) { return std::fma(A, B, Sum); }>>(
      Product, Mask);
}

void multiplyIntegers(MatrixProduct<uint32_t> &Product, uint32_t Mask) {
  multiply<AddPlainProducts>(Product, Mask);
}

void countCommonBits(MatrixProduct<uint32_t> &Product, uint32_t Mask) {
  multiply<InEachColumn<[](uint32_t A, uint32_t B, uint32_t Sum) {
    return std::popcount(A & B) + Sum;
  }>>(Product, Mask);
}

void countDifferentBits(MatrixProduct<uint32_t> &Product, uint32_t Mask) {
  multiply<InEachColumn<[](uint32_t A, uint32_t B, uint32_t Sum) {
    return std::popcount(A ^ B) + Sum;
  }>>(Product, Mask);
}

void loadMatrix(MatrixTransfer &Transfer, uint32_t) { transfer<false>(Transfer); }

void storeMatrix(MatrixTransfer &Transfer, uint32_t Mask) {
  requireWholeWarp(Mask);
  transfer<true>(Transfer);
}

void moveTiles(TileTransfer &Transfer, uint32_t Mask) {
  requireWholeWarp(Mask);
  for (size_t Index = 0; Index < Transfer.Asked.Count && Transfer.Asked.Transposes; ++Index)
    for (size_t Row = 0; Row < TileRows; ++Row)
      for (size_t Column = 0; Column < Row; ++Column)
        std::swap(Transfer.Tiles[Index][Row * TileRows + Column],
                  Transfer.Tiles[Index][Column * TileRows + Row]);
}

void loadTiles(TileTransfer &Transfer, uint32_t Mask) {
  requireWholeWarp(Mask);
  forEachRow(Transfer,
             [](uint16_t *Held, const uint16_t *Place) { std::memcpy(Held, Place, RowSize); });
  moveTiles(Transfer, Mask);
}

void storeTiles(TileTransfer &Transfer, uint32_t Mask) {
  moveTiles(Transfer, Mask);
  forEachRow(Transfer,
             [](const uint16_t *Held, uint16_t *Place) { std::memcpy(Place, Held, RowSize); });
}

} // namespace curepl::cpu
