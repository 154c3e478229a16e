#pragma once

#include <xeus/xhistory_manager.hpp>

namespace curepl {

/// The cells that this kernel has run. xeus's own history gives the wrong cells for a range, and
/// ignores `unique`.
std::unique_ptr<xeus::xhistory_manager> makeHistory();

} // namespace curepl
