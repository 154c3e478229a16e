#include "executor/cuda/Reports.h"

#include "support/SymbolNames.h"
#include "support/Tables.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace curepl {
namespace {

/// The number before `Words` in what the assembler says of the kernel; zero if it says nothing.
uint64_t figure(const DeviceModules::LiveKernel &Kernel, StringRef Words) {
  const StringRef Own =
      Kernel.AssemblerLog.split(("Function properties for " + Kernel.Info.Symbol + "\n").str())
          .second.split("Function properties")
          .first;
  uint64_t Number = 0;
  if (Own.contains(Words))
    to_integer(Own.split(Words).first.rsplit(' ').second, Number, 10);
  return Number;
}

std::string percentText(double Part, double Whole) {
  return formatv("{0:f0}%", Whole > 0 ? 100 * Part / Whole : 0);
}

/// As cudaOccupancyMaxPotentialBlockSize chooses: the largest block that fills a multiprocessor
/// best.
Expected<TableRow> suggestBlock(const CudaRuntime &Api, const void *Key, int MaxBlock,
                                const cudaDeviceProp &Properties) {
  int BestBlock = 0;
  int MostThreads = 0;
  for (int Aligned = static_cast<int>(alignTo(MaxBlock, Properties.warpSize)); Aligned > 0;
       Aligned -= Properties.warpSize) {
    const int Block = std::min(Aligned, MaxBlock);
    int Blocks = 0;
    if (Error Failed = Api.check(
            CUDA_API(Api, cudaOccupancyMaxActiveBlocksPerMultiprocessor)(&Blocks, Key, Block, 0)))
      return Failed;
    if (Blocks * Block > MostThreads) {
      MostThreads = Blocks * Block;
      BestBlock = Block;
    }
  }
  return TableRow{std::to_string(BestBlock),
                  percentText(MostThreads, Properties.maxThreadsPerMultiProcessor)};
}

Expected<cudaDeviceProp> currentProperties(const CudaRuntime &Api, int &Number) {
  cudaDeviceProp Properties{};
  CUDA_API(Api, cudaGetDevice)(&Number);
  if (Error Failed = Api.check(CUDA_API(Api, cudaGetDeviceProperties)(&Properties, Number)))
    return Failed;
  return Properties;
}

} // namespace

Expected<std::string> describeKernels(Device &Cuda) {
  const CudaRuntime &Api = *Cuda.Api;
  const auto Relaxed = outsideCapture(Api);
  int Number = 0;
  Expected<cudaDeviceProp> Properties = currentProperties(Api, Number);
  if (!Properties)
    return Properties.takeError();

  // A kernel that was shadowed has the name of the one that took its place.
  MapVector<std::string, TableRow, StringMap<unsigned>> Rows;
  Rows[""] = {"registers", "spills", "shared", "constant", "local", "block", "occupancy", "kernel"};
  for (const DeviceModules::LiveKernel &Kernel : Cuda.Modules.liveKernels()) {
    const std::string Name = briefName(Kernel.Info.Symbol);
    // CUB has it only to learn the architecture.
    if (StringRef(Name).starts_with("cub::") && StringRef(Name).contains("EmptyKernel"))
      continue;
    TableRow &Row = Rows[sourceName(Kernel.Info.Symbol)];
    if (!Kernel.Info.Key) {
      Row = {"-", "-", "-", "-",
             "-", "-", "-", Name + ", which waits for " + briefName(Kernel.Info.Missing)};
      continue;
    }
    cudaFuncAttributes Attributes{};
    if (Error Failed =
            Api.check(CUDA_API(Api, cudaFuncGetAttributes)(&Attributes, Kernel.Info.Key)))
      return Failed;
    Expected<TableRow> Suggested =
        suggestBlock(Api, Kernel.Info.Key, Attributes.maxThreadsPerBlock, *Properties);
    if (!Suggested)
      return Suggested.takeError();
    Row = {std::to_string(figure(Kernel, " registers")),
           sizeText(figure(Kernel, " bytes spill stores")),
           sizeText(Attributes.sharedSizeBytes),
           sizeText(Attributes.constSizeBytes),
           sizeText(figure(Kernel, " bytes stack frame")),
           (*Suggested)[0],
           (*Suggested)[1],
           Name};
  }
  if (Rows.size() == 1)
    return "there are no kernels yet\n";
  return tableText({Rows.values().begin(), Rows.values().end()});
}

Expected<std::string> describeDevice(const CudaRuntime &Api) {
  int Number = 0;
  int Count = 0;
  size_t Free = 0;
  size_t Total = 0;
  const auto Relaxed = outsideCapture(Api);
  Expected<cudaDeviceProp> Found = currentProperties(Api, Number);
  if (!Found)
    return Found.takeError();
  CUDA_API(Api, cudaGetDeviceCount)(&Count);
  if (Error Failed = Api.check(CUDA_API(Api, cudaMemGetInfo)(&Free, &Total)))
    return Failed;
  return formatv(
      "{0}, sm_{1}{2}, device {3} of {4}\n"
      "memory:          {5} in use of {6}, and {7} of L2 cache\n"
      "multiprocessors: {8}, each with {9} threads, {10} registers and {11} of shared memory\n"
      "a block:         up to {12} threads and {13} of shared memory, or {14} on request\n",
      Found->name, Found->major, Found->minor, Number, Count, sizeText(Total - Free),
      sizeText(Total), sizeText(Found->l2CacheSize), Found->multiProcessorCount,
      Found->maxThreadsPerMultiProcessor, Found->regsPerMultiprocessor,
      sizeText(Found->sharedMemPerMultiprocessor), Found->maxThreadsPerBlock,
      sizeText(Found->sharedMemPerBlock), sizeText(Found->sharedMemPerBlockOptin));
}

std::string describeProfile(ArrayRef<Activity> All) {
  if (All.empty())
    return "the statement ran no kernels or copies\n";
  struct Sum : Activity {
    size_t Count = 0;
  };
  StringMap<Sum> ByName;
  double Total = 0;
  for (const Activity &Each : All) {
    Sum &Own = ByName[Each.Name];
    Own = {{Each.Name, Own.Seconds + Each.Seconds, Own.Bytes + Each.Bytes}, Own.Count + 1};
    Total += Each.Seconds;
  }
  std::vector<Sum> Sums;
  for (const auto &Entry : ByName)
    Sums.push_back(Entry.second);
  std::ranges::sort(Sums, std::greater(), &Sum::Seconds);
  std::vector<TableRow> Rows{{"share", "time", "count", "each", "bytes", "name"}};
  for (const Sum &Each : Sums)
    Rows.push_back({percentText(Each.Seconds, Total), durationText(Each.Seconds),
                    std::to_string(Each.Count),
                    durationText(Each.Seconds / static_cast<double>(Each.Count)),
                    Each.Bytes ? sizeText(Each.Bytes) : "", briefName(Each.Name)});
  return tableText(Rows);
}

} // namespace curepl
