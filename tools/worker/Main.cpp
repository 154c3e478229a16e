// The compilers and the executor, which a session starts. They are a program apart from the prompt,
// which would otherwise spend milliseconds on LLVM's initialisers before it could start them.
#include "compiler/Compiler.h"
#include "executor/Executor.h"
#include "protocol/Worker.h"
#include "llvm/Support/raw_ostream.h"
#include <fcntl.h>

using namespace curepl;

int main(int Count, const char **Arguments) {
  for (const int Inherited : {ChannelDescriptor, LifelineDescriptor})
    fcntl(Inherited, F_SETFD, FD_CLOEXEC);
  Channel Session{Descriptor(ChannelDescriptor)};
  if (Count == 2 && Arguments[1] == CompilerFlag)
    runCompiler(std::move(Session));
  if (Count == 2 && Arguments[1] == ExecutorFlag)
    runExecutor(std::move(Session));
  llvm::errs() << "error: this program is for curepl to start\n";
  return 2;
}
