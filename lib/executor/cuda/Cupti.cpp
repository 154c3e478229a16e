#include "executor/cuda/Cupti.h"

#include "support/Error.h"
#include "support/SharedLibrary.h"
#include "support/ToolkitLibraries.h"
#include "llvm/Support/Endian.h"
#include <mutex>

using namespace llvm;

namespace curepl::cupti {
namespace {

// The few facts of CUDA 13's cupti_activity.h that are needed, so that building takes no CUPTI.
enum Kind : uint8_t { Copy = 1, Fill = 2, ConcurrentKernel = 10 };
enum Offset : uint8_t { CopyKindAt = 4, BytesAt = 8, StartAt = 16, EndAt = 24, NameAt = 104 };
enum CopyKind : uint8_t {
  HostToDevice = 1,
  DeviceToHost = 2,
  HostToArray = 3,
  ArrayToHost = 4,
  HostToHost = 9
};
constexpr uint32_t FlushAll = 1;

constexpr size_t BufferSize = 1 << 20;

/// CUPTI's callbacks take no context.
struct State {
  void *Library = nullptr;
  std::mutex Lock;
  std::vector<Activity> All;
};

State &state() {
  static auto &Only = *new State;
  return Only;
}

/// Zero is success.
template <class... Ts> int call(const char *Function, Ts... Arguments) {
  return reinterpret_cast<int (*)(Ts...)>(dlsym(state().Library, Function))(Arguments...);
}

Activity read(const uint8_t *Record) {
  const auto Field = [Record](Offset At) { return support::endian::read64le(Record + At); };
  const double Seconds = static_cast<double>(Field(EndAt) - Field(StartAt)) / 1e9;
  if (Record[0] == ConcurrentKernel)
    return {reinterpret_cast<const char *>(Field(NameAt)), Seconds};
  const uint8_t Way = Record[CopyKindAt];
  return {Record[0] == Fill
              ? NameOfFill
              : nameOfCopy(!is_contained({HostToDevice, HostToArray, HostToHost}, Way),
                           !is_contained({DeviceToHost, ArrayToHost, HostToHost}, Way)),
          Seconds, Field(BytesAt)};
}

void giveBuffer(uint8_t **Buffer, size_t *Size, size_t *MaxRecords) {
  *Buffer = new uint8_t[BufferSize];
  *Size = BufferSize;
  *MaxRecords = 0;
}

void takeBuffer(void *, uint32_t, uint8_t *Buffer, size_t, size_t Used) {
  const std::unique_ptr<uint8_t[]> Owned(Buffer);
  const std::scoped_lock Guard(state().Lock);
  for (uint8_t *Record = nullptr; call("cuptiActivityGetNextRecord", Buffer, Used, &Record) == 0;)
    if (is_contained({Copy, Fill, ConcurrentKernel}, Record[0]))
      state().All.push_back(read(Record));
}

} // namespace

Error startRecording(ArrayRef<std::string> LibraryFolders) {
  std::vector<std::string> Folders = LibraryFolders;
  Folders.push_back(Folders[0] + "/../../../extras/CUPTI/lib64");
  state().Library = openInFolders(toolkit::Cupti, Folders);
  if (!state().Library)
    return failure("profiling on a GPU needs " + toolkit::Cupti +
                   ", which is not in the CUDA toolkit");
  int Status = call("cuptiActivityRegisterCallbacks", &giveBuffer, &takeBuffer);
  for (const int Each : {Copy, Fill, ConcurrentKernel})
    Status = Status ? Status : call("cuptiActivityEnable", Each);
  if (Status == 0)
    return Error::success();
  const char *Name = "";
  call("cuptiGetResultString", Status, &Name);
  return failure(Twine("CUPTI does not start: ") + Name);
}

std::vector<Activity> stopRecording() {
  for (const int Each : {Copy, Fill, ConcurrentKernel})
    call("cuptiActivityDisable", Each);
  call("cuptiActivityFlushAll", FlushAll);
  // Or every later launch would be slower, and `.time` wrong.
  call("cuptiFinalize");
  const std::scoped_lock Guard(state().Lock);
  return std::exchange(state().All, {});
}

} // namespace curepl::cupti
