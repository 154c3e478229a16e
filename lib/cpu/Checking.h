// The CPU device's checker for bad accesses, races and divergent barriers.
#pragma once

#include <string>
#include <vector>

namespace curepl::cpu {

/// Applies to the launches that follow.
void setChecking(bool On);

/// One report for each fault that was found since the last call, without "error: ".
std::vector<std::string> takeFindings();

} // namespace curepl::cpu
