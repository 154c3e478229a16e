#include "executor/display/Display.h"

#include "executor/display/Delivery.h"
#include "executor/display/Markup.h"
#include "executor/display/Source.h"
#include "executor/faults/InputFailure.h"
#include "support/Error.h"
#include "llvm/ADT/StringSwitch.h"
#include <atomic>

using namespace llvm;

namespace curepl {
namespace {

using namespace pictures;

/// The functions that user code calls have no room for context.
std::atomic<Device *> TheDevice = nullptr;
std::atomic<Relay *> TheRelay = nullptr;
const std::atomic<bool> *IsMuted = nullptr;

Expected<Picture> takeValue(const Request &Asked, Device *) {
  Expected<json::Value> Forms = json::parse(textOf(Asked.Forms));
  if (!Forms)
    return Forms.takeError();
  if (!Forms->getAsObject())
    return failure("mime_bundle_repr must give a JSON object whose keys are MIME types");
  return Picture{Forms->getAsObject()->getString("text/plain").value_or(textOf(Asked.Text)).str(),
                 std::move(*Forms->getAsObject())};
}

struct Function {
  StringLiteral Name;
  Expected<Picture> (*Draw)(const Request &, Device *);
};

/// In the order of Request::Kind.
constexpr Function Functions[] = {
    {"plot", drawPlot},     {"scatter", drawPlot},    {"histogram", drawHistogram},
    {"image", drawImage},   {"heatmap", drawHeatMap}, {"table", drawTable},
    {"display", takeValue},
};

/// Null for success.
const char *problemText(StringRef Called, Error Failed) {
  if (!Failed)
    return nullptr;
  static thread_local std::string Problem;
  Problem = ("curepl::" + Called + ": " + toString(std::move(Failed))).str();
  return Problem.c_str();
}

const char *display(const Request *Asked) {
  if (*IsMuted)
    return nullptr;
  const Function &Called = Functions[static_cast<size_t>(Asked->Wanted)];
  Expected<Picture> Drawn = Called.Draw(*Asked, TheDevice);
  return problemText(Called.Name,
                     Drawn ? deliver(std::move(*Drawn), Called.Name, TheRelay) : Drawn.takeError());
}

const char *fetchValue(const void **Value, size_t Size) {
  Expected<Source> Bytes = Source::open({*Value, Size, detail::elementOf<char>()}, TheDevice);
  if (!Bytes || !Bytes->isDeviceVariable())
    return problemText("display", Bytes.takeError());
  static thread_local std::vector<char> Copy;
  Copy.resize(Size);
  *Value = Copy.data();
  return problemText("display", Bytes->fetch(0, Copy));
}

[[noreturn]] void fail(const char *Problem) { throw InputFailure(Problem); }

} // namespace

void *findDisplayFunction(StringRef Name, Device *Cuda, Relay *Notebook,
                          const std::atomic<bool> &Muted) {
  IsMuted = &Muted;
  TheDevice = Cuda;
  TheRelay = Notebook;
  return StringSwitch<void *>(Name)
      .Case("__curepl_display", reinterpret_cast<void *>(&display))
      .Case("__curepl_display_fetch", reinterpret_cast<void *>(&fetchValue))
      .Case("__curepl_display_failed", reinterpret_cast<void *>(&fail))
      .Default(nullptr);
}

} // namespace curepl
