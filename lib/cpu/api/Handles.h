// The objects behind the API's opaque handles.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace curepl::cpu {

/// A number that nothing else in the process has had.
inline unsigned long long newId() {
  static std::atomic<unsigned long long> Latest = 0;
  return ++Latest;
}

template <class Handle, class Object> class Handles {
public:
  Handle add(const std::shared_ptr<Object> &Added) {
    return add(reinterpret_cast<Handle>(Added.get()), Added);
  }
  Handle add(Handle Key, std::shared_ptr<Object> Added) {
    const std::scoped_lock Guard(Lock);
    Objects[Key] = std::move(Added);
    return Key;
  }
  /// Null for a handle that is not valid.
  std::shared_ptr<Object> find(const std::remove_pointer_t<Handle> *Key) const {
    const std::scoped_lock Guard(Lock);
    return Objects.lookup(Key);
  }
  bool remove(Handle Key) {
    const std::scoped_lock Guard(Lock);
    return Objects.erase(Key);
  }
  void clear() {
    const std::scoped_lock Guard(Lock);
    Objects.clear();
  }
  std::vector<std::shared_ptr<Object>> all() const {
    const std::scoped_lock Guard(Lock);
    const auto Values = llvm::make_second_range(Objects);
    return {Values.begin(), Values.end()};
  }

private:
  mutable std::mutex Lock;
  llvm::DenseMap<const void *, std::shared_ptr<Object>> Objects;
};

} // namespace curepl::cpu
