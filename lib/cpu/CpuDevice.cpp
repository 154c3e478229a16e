#include "cpu/CpuDevice.h"

#include "cpu/api/EntryPoints.h"
#include "cpu/run/Escape.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

Device *TheDevice = nullptr;

template <bool Clears> cudaError_t readLastError() {
  const cudaError_t Last =
      Clears ? std::exchange(caller().LastError, cudaSuccess) : caller().LastError;
  const cudaError_t Fault = device().Fault;
  return Fault ? Fault : Last;
}

} // namespace

Device &device() { return *TheDevice; }

Expected<Lookup> openDevice(const Lookup &Runtime) {
  Expected<std::unique_ptr<Arena>> Memory = Arena::create();
  if (!Memory)
    return Memory.takeError();
  TheDevice = new Device(std::move(*Memory));
  catchDeviceFaults();

  EntryPoints All{{"cudaGetLastError", reinterpret_cast<void *>(&readLastError<true>)},
                  {"cudaPeekAtLastError", reinterpret_cast<void *>(&readLastError<false>)}};
  for (const StringRef Name : {"cudaGetErrorName", "cudaGetErrorString", "cudaCreateChannelDesc"})
    All[Name] = Runtime(Name);
  for (const auto Group :
       {deviceEntryPoints, propertyEntryPoints, allocationEntryPoints, poolEntryPoints,
        copyEntryPoints, arrayEntryPoints, arrayCopyEntryPoints, textureEntryPoints,
        streamEntryPoints, eventEntryPoints, kernelEntryPoints, launchEntryPoints,
        captureEntryPoints, graphEntryPoints, graphNodeEntryPoints, executableEntryPoints})
    for (const auto &[Name, Function] : Group())
      All[Name] = Function;

  return [All = std::move(All), Runtime](StringRef Name) {
    if (Name.starts_with("curand"))
      return findRandomFunction(Name, Runtime);
    const bool IsPerThread = Name.ends_with("_ptsz") || Name.ends_with("_ptds");
    return All.lookup(Name.drop_back(IsPerThread ? 2 : 0));
  };
}

} // namespace curepl::cpu
