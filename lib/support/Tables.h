// Figures and tables for reports and messages.
#pragma once

#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <string>
#include <vector>

namespace curepl {

/// Three digits in a fitting unit, such as "23.1 us".
std::string durationText(double Seconds);
/// Such as "512 B" or "4.00 MiB".
std::string sizeText(uint64_t Bytes);

/// Such as "1 byte" or "2 bytes".
std::string counted(uint64_t Count, llvm::StringRef Noun);

using TableRow = std::vector<std::string>;
/// All columns but the last, which has the names, are aligned to the right.
std::string tableText(const std::vector<TableRow> &Rows);

} // namespace curepl
