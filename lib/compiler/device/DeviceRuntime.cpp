#include "compiler/device/DeviceRuntime.h"

#include "support/Error.h"
#include "support/SharedLibrary.h"
#include "support/ToolkitLibraries.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <nvJitLink.h>

/// Few sessions need the linker, and it is 100 MB, so it is loaded when it is needed.
#define LINKER(Function) (reinterpret_cast<decltype(Function) *>(dlsym(Library, #Function)))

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

/// Clang's launch goes through the first form of the runtime's calls, which refuses
/// cudaStreamTailLaunch and has no buffer for a kernel without parameters. So the arguments are
/// gathered on the stack, and handed to the second form.
void useSecondForm(CallInst &Launch) {
  enum Argument : uint8_t { Kernel, Parameters, Grid, Block, SharedSize, Stream };
  auto *GetBuffer = dyn_cast<CallInst>(Launch.getArgOperand(Parameters));
  auto *Size = GetBuffer && GetBuffer->getCalledOperand()->getName() == "cudaGetParameterBuffer"
                   ? dyn_cast<ConstantInt>(GetBuffer->getArgOperand(1))
                   : nullptr;
  if (!Size || !Launch.use_empty())
    return;
  IRBuilder<> Builder(&*Launch.getFunction()->getEntryBlock().begin());
  const Align Alignment(cast<ConstantInt>(GetBuffer->getArgOperand(0))->getZExtValue());
  AllocaInst *Gathered = Builder.CreateAlloca(Builder.getInt8Ty(), Size);
  Gathered->setAlignment(Alignment);
  GetBuffer->replaceAllUsesWith(Gathered);
  GetBuffer->eraseFromParent();

  const auto Call = [&](StringRef Name, Type *Result, ArrayRef<Value *> Arguments) {
    auto *Signature = FunctionType::get(
        Result, map_to_vector(Arguments, [](Value *Each) { return Each->getType(); }), false);
    return Builder.CreateCall(Launch.getModule()->getOrInsertFunction(Name, Signature), Arguments);
  };
  Builder.SetInsertPoint(&Launch);
  const auto Operand = [&](Argument Which) { return Launch.getArgOperand(Which); };
  CallInst *Buffer = Call("cudaGetParameterBufferV2", Builder.getPtrTy(),
                          {Operand(Kernel), Operand(Grid), Operand(Block), Operand(SharedSize)});
  for (const unsigned Dimensions : {Grid, Block}) {
    const AttrBuilder ByValue(Builder.getContext(),
                              Launch.getAttributes().getParamAttrs(Dimensions));
    Buffer->addParamAttrs(Dimensions - 1, ByValue);
    Buffer->getCalledFunction()->addParamAttrs(Dimensions - 1, ByValue);
  }
  Builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(Builder.CreateIsNotNull(Buffer), &Launch, false));
  Builder.CreateMemCpy(Buffer, Align(8), Gathered, Alignment, Size);
  Call("cudaLaunchDeviceV2", Launch.getType(), {Buffer, Operand(Stream)});
  Launch.eraseFromParent();
}

} // namespace

void bindDeviceRuntime(Module &Input, StringSet<> &Supplied) {
  if (Function *Launch = Input.getFunction("cudaLaunchDevice"))
    for (User *Each : make_early_inc_range(Launch->users()))
      if (auto *Call = dyn_cast<CallInst>(Each))
        useSecondForm(*Call);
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
  void *Library = openInFolders(toolkit::NvJitLink, Folders);
  const std::string Runtime = Folders[0] + "/libcudadevrt.a";
  if (!Library || !sys::fs::exists(Runtime))
    return failure("a kernel that calls the CUDA runtime needs the toolkit's " +
                   toolkit::NvJitLink + " and libcudadevrt.a");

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
