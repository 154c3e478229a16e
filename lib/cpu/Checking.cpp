#include "cpu/Checking.h"

namespace curepl::cpu {

void setChecking(bool) {}

std::vector<std::string> takeFindings() { return {}; }

} // namespace curepl::cpu
