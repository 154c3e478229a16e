// The matrix operations that the lanes of a warp do together. All of them must take part, except
// in wmma.load, which LLVM may move into a branch.
//
// A matrix is held as tiles of eight rows. Four neighbouring lanes share a row, and each has a run
// of its elements. That is the layout which PTX gives for mma, and wmma uses it too. B is held by
// columns, so its tiles are transposed.
#pragma once

#include "cpu/run/Abi.h"

namespace curepl::cpu {

inline constexpr unsigned TileRows = 8;
inline constexpr unsigned LanesPerRow = WarpSize / TileRows;

/// D = A * B + C, with every element widened to a Number. Each PerLane is one element of each
/// lane's run in a tile.
template <class Number> struct MatrixProduct {
  struct Shape {
    /// How many tiles high and wide D is.
    uint8_t Down;
    uint8_t Across;
    /// How many elements each lane has of one row of A, or one column of B.
    uint8_t Depth;
  };

  /// By tile of rows or columns, then by depth.
  std::array<PerLane<Number>, 32> A;
  std::array<PerLane<Number>, 16> B;
  /// C going in and D coming out: two for each tile, and the tiles by columns.
  std::array<PerLane<Number>, 8> Sums;
  Shape Size;
};
void multiplySingles(MatrixProduct<float> &Product, uint32_t Mask);
void multiplyDoubles(MatrixProduct<double> &Product, uint32_t Mask);
void multiplyIntegers(MatrixProduct<uint32_t> &Product, uint32_t Mask);
/// Each element is 32 single bits, and a product counts the bits that the operation leaves set.
void countCommonBits(MatrixProduct<uint32_t> &Product, uint32_t Mask);
void countDifferentBits(MatrixProduct<uint32_t> &Product, uint32_t Mask);

/// Moves a matrix between memory and registers, for wmma.load and wmma.store.
struct MatrixTransfer {
  static constexpr unsigned MaxRegisters = 8;
  struct Form {
    uint8_t ElementSize;
    /// How many elements a lane has of each tile.
    uint8_t Run;
    uint8_t Down;
    uint8_t Across;
    /// The order of the tiles in the registers.
    bool TilesByRows;
    /// In memory, the neighbours of an element are in its column.
    bool IsTransposed;
  };

  /// The registers one after another, each with all its lanes.
  std::array<char, MaxRegisters * sizeof(Lanes)> Registers;
  char *Start;
  /// In bytes.
  uint64_t Stride;
  Form Asked;
};
void loadMatrix(MatrixTransfer &Transfer, uint32_t Mask);
void storeMatrix(MatrixTransfer &Transfer, uint32_t Mask);

/// Moves tiles of 16-bit elements, for ldmatrix, stmatrix and movmatrix.
struct TileTransfer {
  struct Form {
    uint8_t Count;
    bool Transposes;
  };

  /// Each lane has the address of one row.
  Lanes Rows;
  std::array<std::array<uint16_t, TileRows * TileRows>, 4> Tiles;
  Form Asked;
};
void loadTiles(TileTransfer &Transfer, uint32_t Mask);
void storeTiles(TileTransfer &Transfer, uint32_t Mask);
/// Only does the transposing.
void moveTiles(TileTransfer &Transfer, uint32_t Mask);

} // namespace curepl::cpu
