#include "support/Tables.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace curepl {
namespace {

std::string scaled(double Value, double Step, ArrayRef<const char *> Units) {
  for (; Value >= 999.5 && Units.size() > 1; Units = Units.drop_front())
    Value /= Step;
  std::string Text;
  raw_string_ostream(Text) << format("%.*f %s", (Value < 99.95) + (Value < 9.995), Value, Units[0]);
  return Text;
}

} // namespace

std::string durationText(double Seconds) {
  return scaled(Seconds * 1e9, 1000, {"ns", "us", "ms", "s"});
}

std::string sizeText(uint64_t Bytes) {
  return Bytes < 1024
             ? std::to_string(Bytes) + " B"
             : scaled(static_cast<double>(Bytes) / 1024, 1024, {"KiB", "MiB", "GiB", "TiB"});
}

std::string counted(uint64_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

std::string tableText(const std::vector<TableRow> &Rows) {
  std::vector<size_t> Widths(Rows[0].size() - 1);
  for (const TableRow &Row : Rows)
    for (const auto &[Width, Cell] : zip_first(Widths, Row))
      Width = std::max(Width, Cell.size());
  std::string Text;
  for (const TableRow &Row : Rows) {
    for (const auto &[Width, Cell] : zip_first(Widths, Row))
      Text += std::string(Width - Cell.size(), ' ') + Cell + "  ";
    Text += Row.back() + "\n";
  }
  return Text;
}

} // namespace curepl
