#include "compiler/device/DeviceRuntime.h"

#include "support/Error.h"
#include "support/SharedLibrary.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/FileSystem.h"

#include <nvJitLink.h>

/// Few sessions need the linker, and it is 100 MB, so it is loaded when it is needed.
#define LINKER(Function) reinterpret_cast<decltype(Function) *>(dlsym(Library, #Function))

using namespace llvm;

namespace curepl {
namespace {

/// The prelude declares the functions by their public names; see prelude/Cuda.h.
constexpr StringLiteral LibraryPrefix = "__cudaCDP2";

bool isInLibrary(StringRef Name) {
  static constexpr StringLiteral Families[] = {"DeviceGet",
                                               "Event",
                                               "Free",
                                               "FuncGetAttributes",
                                               "GetDevice",
                                               "GetError",
                                               "GetLastError",
                                               "GetParameterBuffer",
                                               "LaunchDevice",
                                               "Malloc",
                                               "Memcpy",
                                               "Memset",
                                               "Occupancy",
                                               "PeekAtLastError",
                                               "RuntimeGetVersion",
                                               "Stream"};
  return Name.consume_front("cuda") &&
         any_of(Families, [&](StringRef Family) { return Name.starts_with(Family); });
}

/// Clang asks for an empty buffer for a kernel with no parameters, gets null, and skips the launch.
void avoidEmptyBuffers(Function &GetBuffer) {
  for (User *Each : GetBuffer.users())
    if (auto *Call = dyn_cast<CallInst>(Each);
        Call && PatternMatch::match(Call->getArgOperand(1), PatternMatch::m_Zero()))
      Call->setArgOperand(1, ConstantInt::get(Call->getArgOperand(1)->getType(), 1));
}

} // namespace

void bindDeviceRuntime(Module &Input, StringSet<> &Supplied) {
  if (Function *GetBuffer = Input.getFunction("cudaGetParameterBuffer"))
    avoidEmptyBuffers(*GetBuffer);
  for (Function &Each : Input) {
    // The header defines a few as inline functions that only fail.
    if (isInLibrary(Each.getName()) && (Each.isDeclaration() || Each.hasLinkOnceLinkage())) {
      Each.deleteBody();
      Each.setComdat(nullptr);
      Each.setName(LibraryPrefix + Each.getName().drop_front(strlen("cuda")));
      Supplied.insert(Each.getName());
    } else if (Each.isDeclaration() && Each.getName().starts_with("cudaGraph")) {
      // These are the driver's own.
      Supplied.insert(Each.getName());
    }
  }
}

bool usesDeviceRuntime(const Module &Unit) {
  return any_of(Unit, [](const Function &Each) {
    return Each.getName().starts_with(LibraryPrefix) && !Each.use_empty();
  });
}

Expected<std::string> linkDeviceRuntime(StringRef Relocatable, StringRef Architecture,
                                        ArrayRef<std::string> Folders) {
  void *Library = openInFolders("libnvJitLink.so.13", Folders);
  const std::string Runtime = Folders[0] + "/libcudadevrt.a";
  if (!Library || !sys::fs::exists(Runtime))
    return failure("a kernel that calls the CUDA runtime needs the toolkit's libnvJitLink.so.13 "
                   "and libcudadevrt.a");

  const std::string Target = "-arch=" + Architecture.str();
  const char *Options[] = {Target.c_str()};
  nvJitLinkHandle Job = nullptr;
  if (LINKER(nvJitLinkCreate)(&Job, std::size(Options), Options))
    return failure("the device linker did not start");
  const scope_exit Destroy([&] { LINKER(nvJitLinkDestroy)(&Job); });

  size_t Size = 0;
  if (LINKER(nvJitLinkAddData)(Job, NVJITLINK_INPUT_CUBIN, Relocatable.data(), Relocatable.size(),
                               "input") ||
      LINKER(nvJitLinkAddFile)(Job, NVJITLINK_INPUT_LIBRARY, Runtime.c_str()) ||
      LINKER(nvJitLinkComplete)(Job)) {
    LINKER(nvJitLinkGetErrorLogSize)(Job, &Size);
    std::string Log(Size + 1, '\0');
    LINKER(nvJitLinkGetErrorLog)(Job, Log.data());
    return failure("the device linker fails: " + StringRef(Log).split('\0').first.trim());
  }
  LINKER(nvJitLinkGetLinkedCubinSize)(Job, &Size);
  std::string Cubin(Size, '\0');
  LINKER(nvJitLinkGetLinkedCubin)(Job, Cubin.data());
  return Cubin;
}

} // namespace curepl
