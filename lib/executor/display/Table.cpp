// Tables, as HTML and as aligned text. A long or wide one is shown without its middle.
#include "executor/display/GridSize.h"
#include "executor/display/Markup.h"
#include "executor/display/Picture.h"
#include "executor/display/Source.h"
#include "support/Error.h"
#include "support/Tables.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace curepl::pictures {
namespace {

constexpr size_t MaxRows = 60;
constexpr size_t MaxColumns = 20;
/// Stands among indices for those that are left out.
constexpr size_t Gap = -1;
constexpr StringLiteral GapText = "...";

struct ShownColumn {
  /// The heading comes first.
  std::vector<std::string> Cells;
  bool IsText = false;
};
using Shown = std::vector<ShownColumn>;

std::vector<size_t> shownIndices(size_t Count, size_t Most) {
  std::vector<size_t> Indices;
  for (size_t Index = 0; Index < Count; ++Index) {
    if (Count > Most && Index == Most / 2) {
      Indices.push_back(Gap);
      Index = Count - Most / 2;
    }
    Indices.push_back(Index);
  }
  return Indices;
}

/// Row `R` is the element at `First + R * Stride`.
Error addColumn(Shown &Table, std::string Heading, const Source &Elements, size_t Rows,
                size_t First, size_t Stride) {
  ShownColumn Added{{std::move(Heading)}, Elements.type().Kind == detail::Element::Form::Text};
  for (const size_t Row : shownIndices(Rows, MaxRows)) {
    Expected<std::string> Text = Row == Gap ? GapText.str() : Elements.textAt(First + Row * Stride);
    if (!Text)
      return Text.takeError();
    Added.Cells.push_back(std::move(*Text));
  }
  Table.push_back(std::move(Added));
  return Error::success();
}

void addGapColumn(Shown &Table) {
  Table.push_back({std::vector(Table.back().Cells.size(), GapText.str())});
}

Expected<GridSize> readColumns(ArrayRef<Column> Columns, Device *Cuda, Shown &Table) {
  const size_t Rows = Columns[0].Cells.Count;
  for (const Column &Each : Columns)
    if (Each.Cells.Count != Rows)
      return failure("column '" + plainText(Columns[0].Name) + "' has " + counted(Rows, "value") +
                     ", but '" + plainText(Each.Name) + "' has " + Twine(Each.Cells.Count));
  for (const size_t Index : shownIndices(Columns.size(), MaxColumns)) {
    if (Index == Gap) {
      addGapColumn(Table);
      continue;
    }
    Expected<Source> Cells = Source::open(Columns[Index].Cells, Cuda, Source::Also::Strings);
    if (!Cells)
      return Cells.takeError();
    if (Error Failed = addColumn(Table, plainText(Columns[Index].Name), *Cells, Rows, 0, 1))
      return Failed;
  }
  return GridSize{Columns.size(), Rows};
}

Expected<GridSize> readMatrix(const Request &Asked, Device *Cuda, Shown &Table) {
  const bool IsFlat = !Asked.HasSize && Asked.Data.Width == 0;
  Expected<GridSize> Size = IsFlat ? GridSize{1, Asked.Data.Count} : gridSizeOf(Asked);
  if (!Size)
    return Size;
  Expected<Source> Cells = Source::open(Asked.Data, Cuda, Source::Also::Strings);
  if (!Cells)
    return Cells.takeError();
  Table.push_back({{""}});
  for (const size_t Row : shownIndices(Size->Height, MaxRows))
    Table[0].Cells.push_back(Row == Gap ? GapText.str() : std::to_string(Row));
  for (const size_t Index : shownIndices(Size->Width, MaxColumns))
    if (Index == Gap)
      addGapColumn(Table);
    else if (Error Failed =
                 addColumn(Table, std::to_string(Index), *Cells, Size->Height, Index, Size->Width))
      return Failed;
  return Size;
}

std::string asText(const Shown &Table) {
  std::vector<std::string> Lines(Table[0].Cells.size());
  for (const ShownColumn &Each : Table) {
    const size_t Width = *max_element(map_range(Each.Cells, columnsOf));
    for (const auto [Line, Cell] : zip(Lines, Each.Cells)) {
      const std::string Spaces(Width - columnsOf(Cell), ' ');
      Line += "  " + (Each.IsText ? Cell + Spaces : Spaces + Cell);
    }
  }
  return join(map_range(Lines, [](StringRef Line) { return Line.rtrim(); }), "\n");
}

std::string asHtml(const Shown &Table, Label Title, bool HasRowNumbers) {
  std::string Html;
  raw_string_ostream Out(Html);
  Out << "<table " << NoMathematics << ">\n";
  if (Title.Size != 0)
    Out << "<caption>" << escaped(Title) << "</caption>\n";
  for (size_t Row = 0; Row < Table[0].Cells.size(); ++Row) {
    Out << (Row == 0 ? "<thead><tr>" : "<tr>");
    for (const auto [Index, Each] : enumerate(Table)) {
      const StringRef Tag = Row == 0 || (HasRowNumbers && Index == 0) ? "th" : "td";
      Out << '<' << Tag << (Each.IsText ? " style=\"text-align:left\">" : ">")
          << escaped(Each.Cells[Row]) << "</" << Tag << '>';
    }
    Out << (Row == 0 ? "</tr></thead>\n<tbody>\n" : "</tr>\n");
  }
  Out << "</tbody></table>\n";
  return Html;
}

} // namespace

Expected<Picture> drawTable(const Request &Asked, Device *Cuda) {
  const ArrayRef<Column> Columns(Asked.Columns.Start, Asked.Columns.Count);
  Shown Table;
  Expected<GridSize> Size =
      Columns.empty() ? readMatrix(Asked, Cuda, Table) : readColumns(Columns, Cuda, Table);
  if (!Size)
    return Size.takeError();
  return Picture{"table" + quotedTitle(Asked.Look) + " of " + counted(Size->Height, "row") +
                     " and " + counted(Size->Width, "column") + "\n" + asText(Table),
                 json::Object{{"text/html", asHtml(Table, Asked.Look.Title, Columns.empty())}}};
}

} // namespace curepl::pictures
