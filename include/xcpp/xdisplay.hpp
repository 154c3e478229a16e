// xcpp::display, for code that was written for xeus-cling.
#pragma once

#include <curepl/Display.h>
#include <nlohmann/json.hpp>

namespace nl = nlohmann;

namespace xcpp {
using curepl::display;
} // namespace xcpp
