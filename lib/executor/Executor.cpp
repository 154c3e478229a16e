#include "executor/Executor.h"

#include "executor/FaultReport.h"
#include "executor/Libraries.h"
#include "executor/Timing.h"
#include "executor/cuda/Device.h"
#include "executor/cuda/Reports.h"
#include "executor/display/Display.h"
#include "executor/faults/FaultGuard.h"
#include "executor/faults/StaticGuards.h"
#include "executor/jit/ExitHandlers.h"
#include "executor/output/Relay.h"
#include "executor/output/Show.h"
#include "executor/output/ValuePrinter.h"
#include "support/Environment.h"
#include "support/Error.h"
#include "support/SymbolNames.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/BinaryFormat/Magic.h"
#include <fcntl.h>
#include <iostream>
#include <stdio_ext.h>
#include <sys/mman.h>

using namespace llvm;

namespace curepl {
namespace {

using Outcome = RunReport::Outcome;

void flushOutput() {
  std::cout.flush();
  std::clog.flush();
  std::fflush(nullptr);
}

Error noDevice() { return failure("there is no device with -x c++"); }

Error startMeasuring(Measurement Kind, Device *Cuda) {
  if (Kind == Measurement::None || !Cuda)
    return Kind == Measurement::Profile ? noDevice() : Error::success();
  if (Cuda->Launches.isCapturing())
    return failure("nothing runs during a stream capture, so nothing can be measured");
  Cuda->Launches.wait();
  return Kind == Measurement::Profile ? Cuda->Api->startRecording() : Error::success();
}

/// Sends a standard stream to /dev/null while it lives.
class Silence {
public:
  explicit Silence(int Stream) : Stream(Stream), Original(dup(Stream)) {
    dup2(Descriptor(open("/dev/null", O_RDWR)).get(), Stream);
  }
  ~Silence() { dup2(Original.get(), Stream); }

private:
  int Stream;
  Descriptor Original;
};

class Executor {
public:
  Executor(Channel Session, std::unique_ptr<JitMemory> Created)
      : Session(std::move(Session)), Memory(std::move(Created)),
        Linker(*Memory, [this](StringRef Name) { return resolve(Name); }),
        Guard(*Memory, [this](const Fault &Fatal) { die(Fatal); }) {
    Current = this;
  }

  void serve() {
    while (std::optional<ExecutorRequest> Request = Session.receive<ExecutorRequest>())
      std::visit([this](auto &Each) { this->handle(Each); }, *Request);
  }

private:
  /// For exitProcess, which has no room for context.
  static inline Executor *Current = nullptr;

  /// Unlike a plain exit(), this runs user code's handlers while the device still works.
  [[noreturn]] static void exitProcess(int Status) {
    while (const auto Handler = Current->Handlers.takeNewest(0))
      Handler->Function(Handler->Argument);
    if (Current->Cuda) {
      Current->Cuda->Api->finishStarting();
      if (Current->WaitsForDevice && Current->Cuda->Launches.shouldWait())
        Current->Cuda->Launches.wait();
      // A program checks its own launches, but cannot find out this.
      if (const std::string Cause = Current->Cuda->Launches.takeHidden(); !Cause.empty()) {
        std::fprintf(stderr, "error: %s\n", Cause.c_str());
        Status = Status == 0 ? 1 : Status;
      }
    }
    std::exit(Status);
  }

  void *resolve(StringRef Name) {
    void *Own = StringSwitch<void *>(Name)
                    .Case("exit", reinterpret_cast<void *>(&exitProcess))
                    .Case("__curepl_managed",
                          reinterpret_cast<void *>(+[](void **Holder) { return *Holder; }))
                    .Case("__dso_handle", this)
                    .Default(findPrinterCallback(Name));
    if (Own)
      return Own;
    // It would give the streams buffers of their own, which go around the relay.
    if (Notebook && Name == "_ZNSt8ios_base15sync_with_stdioEb")
      return reinterpret_cast<void *>(+[](bool) { return true; });
    if (void *Address = findShowFunction(Name, {Cuda.get(), Notebook.get(), &WaitsForDevice}))
      return Address;
    if (void *Address = findDisplayFunction(Name, Cuda.get(), Notebook.get(), Muted))
      return Address;
    if (void *Address = ExitHandlers::findFunction(Name))
      return Address;
    if (void *Address = findGuardFunction(Name))
      return Address;
    if (void *Address = Cuda ? Cuda->resolve(Name) : nullptr) {
      if (!std::exchange(DeviceUsed, true))
        Session.send(ExecutorReply(Progress::FirstDeviceUse));
      return Address;
    }
    return Shared.find(Name);
  }

  RunReport report(const Fault &Happened) const {
    return reportFault(Happened, Linker, *Memory, Cuda.get());
  }

  [[noreturn]] void die(const Fault &Fatal) {
    // The report needs malloc, whose lock may be what is held. Then the session sees the alarm.
    alarm(1);
    if (getpid() != Process) {
      std::signal(Fatal.Signal, SIG_DFL);
      const sigset_t NoneBlocked{};
      sigprocmask(SIG_SETMASK, &NoneBlocked, nullptr);
      raise(Fatal.Signal);
    }
    const RunReport Report = report(Fatal);
    if (ftrylockfile(stdout) == 0)
      std::fflush(stdout);
    Session.send(ExecutorReply(Report));
    _exit(1);
  }

  Expected<Addresses> load(RunInput &Input) {
    Addresses Provided;
    for (const LargeVariable &Each : Input.Host.LargeVariables) {
      void *Address =
          mmap(nullptr, Each.Size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (Address == MAP_FAILED)
        return systemFailure("link: cannot allocate '" + sourceName(Each.Symbol) + "'");
      Provided[Each.Symbol] = Address;
    }
    if (Cuda)
      if (Error Failed =
              Cuda->Modules.allocateManaged(Input.Number, Input.Host, Input.Device, Provided))
        return inStage("registration", std::move(Failed));
    Expected<Addresses> Linked = Linker.link(Input.Number, Input.Host, Provided);
    if (!Linked)
      return failure("link: " +
                     explainMissingCudaFunction(toString(Linked.takeError()), Cuda.get()));
    if (Cuda)
      if (Error Failed =
              Cuda->Modules.load(Input.Number, Input.Host, std::move(Input.Device), *Linked))
        return inStage("registration", std::move(Failed));
    return Linked;
  }

  void waitForDevice() {
    if (!Cuda || !WaitsForDevice || !Cuda->Launches.shouldWait())
      return;
    flushOutput();
    Session.send(ExecutorReply(Progress::WaitingForDevice));
    Cuda->Launches.wait();
    Session.send(ExecutorReply(Progress::Resumed));
  }

  /// Returns the report of `.time`, if that is what the input is for.
  std::string runEntries(const RunInput &Input, const Addresses &Linked) {
    const std::vector<std::string> &Names = Input.Host.Entries;
    std::vector<void (*)()> Timed;
    for (const std::string &Name : Names) {
      // A value is shown as the kernels before it leave it.
      if (Input.Host.EndsWithValue && &Name == &Names.back() && Names.size() > 1)
        waitForDevice();
      const auto Entry = reinterpret_cast<void (*)()>(Linked.lookup(Name));
      if (Input.Measure == Measurement::Time && Name.starts_with(StatementPrefix))
        Timed.push_back(Entry);
      else if (!Guard.isInterrupted())
        Entry();
    }
    if (Input.Measure == Measurement::Profile)
      Cuda->Launches.wait();
    return Timed.empty() ? "" : timeStatements(Timed, Guard, Cuda ? &Cuda->Launches : nullptr);
  }

  RunReport run(RunInput &Input) {
    Handlers.Running = Input.Number;
    WaitsForDevice = Input.WaitForDevice;
    if (Cuda)
      Cuda->Launches.setChecking(Input.CheckKernels);
    const bool UsesDevice = !Input.Device.Fatbinary.empty();
    Expected<Addresses> Linked = load(Input);
    if (!Linked) {
      const bool NeedsLostDevice = UsesDevice && Cuda->Launches.isDeviceLost();
      return {NeedsLostDevice ? Outcome::DeviceLost : Outcome::Failed,
              toString(Linked.takeError())};
    }
    for (const std::string &Name : Input.Host.Finalizers)
      Handlers.add(reinterpret_cast<void (*)(void *)>(Linked->lookup(Name)));

    if (Error Failed = startMeasuring(Input.Measure, Cuda.get()))
      return {Outcome::Failed, toString(std::move(Failed))};
    std::string Output;
    const std::optional<Fault> Happened = Guard.run([&] {
      // A library's objects stay, whatever becomes of the input that first needed them.
      Handlers.Running = 0;
      for (const auto Construct : Memory->takeConstructors())
        Construct();
      Handlers.Running = Input.Number;
      Output = runEntries(Input, *Linked);
      waitForDevice();
    });
    // A copy that user code forked must not answer the session too.
    if (getpid() != Process) {
      flushOutput();
      _exit(Happened ? 1 : 0);
    }
    if (Happened && Happened->Signal != interruptSignal())
      Guard.run([&] { waitForDevice(); });
    if (Input.Measure == Measurement::Profile)
      Output = describeProfile(Cuda->Api->stopRecording());
    RunReport Launches = Cuda ? Cuda->Launches.takeReport() : RunReport();
    if (!Happened && Launches.Result == Outcome::Done)
      Launches.Output = std::move(Output);
    if (!Happened || Launches.Result > Outcome::Failed)
      return Launches;
    // The failed launch may well be why the input failed.
    RunReport Both = report(*Happened);
    if (!Launches.Message.empty())
      Both.Message = Launches.Message + "; then: " + Both.Message;
    return Both;
  }

  RunReport unload(unsigned First) {
    RunReport Report;
    while (const auto Handler = Handlers.takeNewest(First))
      if (const auto Happened = Guard.run([&] { Handler->Function(Handler->Argument); }))
        Report = report(*Happened);
    if (Cuda)
      Cuda->Modules.unload(First);
    Linker.unload(First);
    return Report;
  }

  void answer(const RunReport &Report) {
    flushOutput();
    Session.send(ExecutorReply(Report));
  }

  void handle(const StartExecutor &Request) {
    DeviceReport Report;
    if (!Request.CudaLibraries.empty()) {
      if (auto Api = CudaRuntime::open(Request, Report))
        Cuda = std::make_unique<Device>(std::move(*Api));
      else
        Report.Failure = toString(Api.takeError());
      if (Cuda && !Cuda->Api->isCpu())
        Shared.useToolkit(Request.CudaLibraries);
    }
    Session.send(ExecutorReply(Report));
  }

  void handle(RunInput &Input) {
    std::array<std::optional<Silence>, 3> Streams;
    for (int Stream = 0; Input.Muted && Stream < 3; ++Stream)
      Streams[Stream].emplace(Stream);
    Muted = Input.Muted;
    if (Input.IsProgram)
      std::setvbuf(stdin, nullptr, _IOFBF, BUFSIZ);
    const RunReport Report = run(Input);
    Guard.IgnoresInterrupts = 1;
    if (Report.Result == Outcome::Failed || Report.Result == Outcome::DeviceLost)
      unload(Input.Number);
    Guard.IgnoresInterrupts = 0;
    std::clearerr(stdin);
    Muted = false;
    if (Notebook) {
      // The next cell asks afresh.
      __fpurge(stdin);
      std::cin.clear();
    }
    answer(Report);
  }

  void handle(const UnloadInputs &Request) { answer(unload(Request.First)); }

  void handle(const LoadLibrary &Request) {
    RunReport Report;
    file_magic Kind;
    std::ignore = identify_magic(Request.Path, Kind);
    if (Error Failed = Kind == file_magic::archive           ? Linker.addArchive(Request.Path)
                       : Kind == file_magic::elf_relocatable ? Linker.addObject(Request.Path)
                                                             : Libraries::load(Request.Path))
      Report = {Outcome::Failed, toString(std::move(Failed))};
    Linker.retryMissingFunctions();
    answer(Report);
  }

  void handle(const SetStream &Request) { dup2(Session.takeAttached().get(), Request.Stream); }

  void handle(const StartRelay &) {
    Notebook = std::make_unique<Relay>(Channel(Session.takeAttached()), Muted);
  }

  Expected<std::string> describe(DescribeState::Topic Subject) {
    if (Subject == DescribeState::Topic::Debugger) {
      Memory->allowBreakpoints();
      return inviteDebugger();
    }
    if (!Cuda)
      return noDevice();
    return Subject == DescribeState::Topic::Kernels ? describeKernels(*Cuda)
                                                    : describeDevice(*Cuda->Api);
  }

  void handle(const DescribeState &Request) {
    RunReport Report;
    if (Error Failed = describe(Request.Subject).moveInto(Report.Output))
      Report = {Outcome::Failed, toString(std::move(Failed))};
    answer(Report);
  }

  void handle(const ReadEnvironment &) { answer({.Message = encode(wholeEnvironment())}); }

  void handle(const StopExecutor &) {
    answer(unload(0));
    exitProcess(0);
  }

  const pid_t Process = getpid();
  Channel Session;
  std::unique_ptr<JitMemory> Memory;
  Jit Linker;
  FaultGuard Guard;
  Libraries Shared;
  ExitHandlers Handlers{*Memory};
  std::unique_ptr<Device> Cuda;
  /// Null if user code has the session's own standard streams.
  std::unique_ptr<Relay> Notebook;
  /// While `.restart` replays an input.
  std::atomic<bool> Muted = false;
  bool DeviceUsed = false;
  bool WaitsForDevice = true;
};

} // namespace

void runExecutor(Channel Session) {
  // By lines even into a pipe, so that output and errors stay in order.
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  // What follows the line that user code reads belongs to the session.
  std::setvbuf(stdin, nullptr, _IONBF, 0);
  Expected<std::unique_ptr<JitMemory>> Memory = JitMemory::create();
  if (!Memory) {
    Session.send(ExecutorReply(DeviceReport{toString(Memory.takeError())}));
    _exit(1);
  }
  Executor Worker(std::move(Session), std::move(*Memory));
  Worker.serve();
  _exit(0);
}

} // namespace curepl
