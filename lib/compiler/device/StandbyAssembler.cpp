#include "compiler/device/StandbyAssembler.h"

#include "protocol/Worker.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"
#include <sys/mman.h>

using namespace llvm;

// The linker sends the assembler's calls of fopen here.
FILE *openInput(const char *Path, const char *Mode) asm("__wrap_fopen");
FILE *openFile(const char *Path, const char *Mode) asm("__real_fopen");

namespace curepl {
namespace {

/// Longer code gains little, and Ctrl-C could not stop its run.
constexpr size_t MaxPtxSize = 64 << 10;

/// Set only in the standby process, until the assembler first opens a file.
std::function<void()> BeforeOpening;

std::string awaitPtx(Channel &Offers, Channel &Client) {
  while (!Offers.hasEnded()) {
    auto Ends = expectedToOptional(Channel::createPair());
    if (!Ends)
      break;
    Offers.send(true, std::exchange(Ends->second, {}).descriptor());
    Client = std::move(Ends->first);
    if (std::optional<std::string> Ptx = Client.receive<std::string>())
      return std::move(*Ptx);
  }
  _exit(0);
}

[[noreturn]] void serve(Channel Offers, const StartCompiler &Config,
                        const std::vector<std::string> &Flags) {
  // The session must see the compiler's end.
  close(ChannelDescriptor);
  const StringRef Version = StringRef(Config.PtxVersion).take_back(2);
  const std::string EmptyModule = formatv(".version {0}.{1}\n.target {2}\n.address_size 64\n",
                                          Version[0], Version[1], Config.Architecture);
  do {
    const Descriptor Input(memfd_create("ptx", 0));
    Channel Client;
    BeforeOpening = [&] {
      raw_fd_ostream(Input.get(), /*shouldClose=*/false) << awaitPtx(Offers, Client);
    };
    // A file among the flags is assembled with the text, which adds nothing to the cubin.
    std::vector<std::string> WithFile = Flags;
    WithFile.push_back("/proc/self/fd/" + std::to_string(Input.get()));
    const Assembled Result = assemble(EmptyModule, Config.Architecture, WithFile);
    Client.send(Result);
  } while (!BeforeOpening);
  _exit(0);
}

} // namespace

StandbyAssembler::StandbyAssembler(const StartCompiler &Config, std::vector<std::string> Flags)
    : Architecture(Config.Architecture), Flags(std::move(Flags)) {
  auto Ends = expectedToOptional(Channel::createPair());
  // With line information a cubin quotes its PTX, and would quote the empty module.
  if (!Ends || is_contained(this->Flags, "--generate-line-info"))
    return;
  if (fork() == 0) {
    Ends->first = {};
    serve(std::move(Ends->second), Config, this->Flags);
  }
  Offers = std::move(Ends->first);
}

Assembled StandbyAssembler::assemble(const std::string &Ptx, const std::vector<std::string> &Wanted,
                                     function_ref<void()> WhileWaiting) {
  if (Wanted == Flags && Ptx.size() <= MaxPtxSize && Offers.isReadable() &&
      Offers.receive<bool>()) {
    Channel Server(Offers.takeAttached());
    Server.send(Ptx);
    WhileWaiting();
    if (std::optional<Assembled> Result = Server.receive<Assembled>())
      return std::move(*Result);
  }
  return curepl::assemble(Ptx, Architecture, Wanted);
}

} // namespace curepl

FILE *openInput(const char *Path, const char *Mode) {
  if (const auto Wait = std::exchange(curepl::BeforeOpening, nullptr))
    Wait();
  return openFile(Path, Mode);
}
