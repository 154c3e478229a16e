// Figures and tables for the commands that report on kernels.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace curepl {

/// Three digits in a fitting unit, such as "23.1 us".
std::string durationText(double Seconds);
/// Such as "512 B" or "4.00 MiB".
std::string sizeText(uint64_t Bytes);

using TableRow = std::vector<std::string>;
/// All columns but the last, which has the names, are aligned to the right.
std::string tableText(const std::vector<TableRow> &Rows);

} // namespace curepl
