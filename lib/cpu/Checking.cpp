#include "cpu/Checking.h"

#include "cpu/api/Device.h"

namespace curepl::cpu {

void setChecking(bool On) {
  device().IsChecking = On;
  device().Memory->setGuarding(On);
}

std::vector<std::string> takeFindings() { return device().Found.take(); }

} // namespace curepl::cpu
