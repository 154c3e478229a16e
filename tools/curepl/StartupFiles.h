#pragma once

#include <string>
#include <vector>

namespace curepl {

/// The `*.C` files of the user's `.cling.d` folder, in name order.
std::vector<std::string> findStartupFiles();

} // namespace curepl
