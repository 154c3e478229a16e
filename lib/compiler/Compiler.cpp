#include "compiler/Compiler.h"

#include "compiler/Exhaustion.h"
#include "compiler/SourceUnits.h"
#include "compiler/device/DeviceBackend.h"
#include "compiler/frontend/Frontend.h"
#include "compiler/frontend/Invocation.h"
#include "compiler/host/HostBackend.h"
#include "support/Error.h"
#include "llvm/Support/ErrorHandling.h"
#include <chrono>
#include <csignal>

using namespace llvm;

namespace curepl {
namespace {

class Compiler {
public:
  explicit Compiler(Channel Session) : Session(std::move(Session)) {
    Context.setDiscardValueNames(true);
    install_fatal_error_handler(reportFatalError, this);
    reportExhaustionTo(this->Session);
  }

  void serve() {
    while (const std::optional<CompilerRequest> Request = Session.receive<CompilerRequest>())
      std::visit([this](const auto &Each) { this->handle(Each); }, *Request);
  }

private:
  static void reportFatalError(void *Self, const char *Reason, bool) {
    auto &Failed = *static_cast<Compiler *>(Self);
    const char *Stage = Failed.Started.ForDevice ? "PTX: " : "host code generation: ";
    Failed.Session.send(CompileReply{.StageFailure = Stage + StringRef(Reason).rtrim().str()});
    _exit(1);
  }

  Error start(const StartCompiler &Config, CompileReply &Reply) {
    Started = Config;
    // The back end first, as the device's forks.
    if (!Config.ForDevice)
      Back = createHostBackend(Config);
    else if (Error Failed = createDeviceBackend(Config).moveInto(Back))
      return Failed;
    return Frontend::create(Config, Context, Reply).moveInto(Front);
  }

  void handle(const StartCompiler &Config) {
    CompileReply Reply;
    Reply.StageFailure = toString(start(Config, Reply));
    Reply.Succeeded = Reply.StageFailure.empty();
    Session.send(Reply);
  }

  void handle(const CompileInput &Input) {
    const auto Start = std::chrono::steady_clock::now();
    CompileReply Reply;
    std::optional<ParsedInput> Parsed = Front->compile(Input, Reply);
    if (Parsed) {
      bool Compiled = false;
      Reply.StageFailure =
          toString(addSourceUnits(*Parsed, Started, Input, Reply).moveInto(Compiled));
      if (!Compiled)
        Parsed.reset();
    }
    auto Replayable = std::chrono::steady_clock::now();
    if (Parsed) {
      Reply.StageFailure = toString(Back->build(std::move(*Parsed), Input, Reply));
      Reply.Succeeded = Reply.StageFailure.empty();
    }
    // A replay of device code stops before the optimiser.
    if (!Started.ForDevice)
      Replayable = std::chrono::steady_clock::now();
    Reply.ReplayMicroseconds = (Replayable - Start) / std::chrono::microseconds(1);
    if (!Input.Replay)
      Session.send(Reply);
    else if (!Reply.Succeeded)
      _exit(1);
    Back->prepare();
  }

  /// The kernel that C++ takes the name for, instantiated if need be; empty if that is not one
  /// kernel.
  std::string resolveKernel(StringRef Name, CompileReply &Reply) {
    const size_t Open = Name.ends_with(")") ? Name.find('(') : StringRef::npos;
    const std::string Address =
        Open == StringRef::npos
            ? "&" + Name.str()
            : ("static_cast<void (*)" + Name.substr(Open) + ">(&" + Name.take_front(Open) + ")")
                  .str();
    const CompileInput Input{.Number = UINT_MAX,
                             .Text = "__device__ auto __curepl_wanted = " + Address + ";",
                             .Replay = true};
    std::optional<ParsedInput> Parsed = Front->compile(Input, Reply);
    const GlobalVariable *Pointer =
        Parsed ? Parsed->Module->getNamedGlobal("__curepl_wanted") : nullptr;
    const std::string Symbol = Pointer ? Pointer->getInitializer()->getName().str() : "";
    return Pointer && !errorToBool(Back->build(std::move(*Parsed), Input, Reply)) ? Symbol : "";
  }

  void handle(const Query &Question) {
    if (!is_contained({"ir", "ptx", "sass"}, Question.Topic))
      return Session.send(Answer{Front->answer(Question)});
    CompileReply Resolving;
    const std::string Resolved = resolveKernel(Question.Subject, Resolving);
    Answer Listing{{""}};
    Listing.Failure =
        toString(Back->list(Question, Resolved, Front->userLines()).moveInto(Listing.Lines[0]));
    if (const CompilerDiagnostic *Cause = firstError(Resolving.Diagnostics);
        Cause && !Listing.Failure.empty() && StringRef(Question.Subject).contains('<'))
      Listing.Failure = Cause->Message;
    Session.send(Listing);
  }

  void handle(const ListHeaderFolders &Request) {
    Answer Folders;
    Folders.Failure = toString(headerFolders(Request.Config).moveInto(Folders.Lines));
    Session.send(Folders);
  }

  void handle(const ForkCompiler &) {
    Channel Copy(Session.takeAttached());
    // Copies end in their own time, and nobody here waits for them.
    std::signal(SIGCHLD, SIG_IGN);
    if (fork() != 0)
      return;
    Session = std::move(Copy);
    Session.send(ForkReply{getpid()});
  }

  Channel Session;
  LLVMContext Context;
  StartCompiler Started;
  std::unique_ptr<Frontend> Front;
  std::unique_ptr<Backend> Back;
};

} // namespace

void runCompiler(Channel Session) {
  Compiler Worker(std::move(Session));
  Worker.serve();
  _exit(0);
}

} // namespace curepl
