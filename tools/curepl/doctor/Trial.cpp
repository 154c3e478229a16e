// The verdict comes from a real session, as finding every part does not show that they fit.
#include "doctor/Checks.h"

#include "curepl/Session.h"
#include "support/Error.h"

using namespace llvm;

namespace curepl::doctor {
namespace {

constexpr const char *CudaTrial = R"(
__managed__ int doctorValue = 6;
__global__ void doctorKernel() { doctorValue *= 7; }
doctorKernel<<<1, 1>>>();
doctorValue + 0)";
constexpr const char *CxxTrial = "6 * 7";
constexpr const char *Answer = "(int) 42";

struct Outcome : Listener {
  void print(Stream, std::string_view) override {}
  void fail(std::string_view Summary, std::string_view) override {
    if (Failure.empty())
      Failure = Summary;
  }
  void show(const Value &Shown) override { Result = Shown.Text; }

  std::string Failure;
  std::string Result;
};

} // namespace

Expected<std::string> runTrial(Options Chosen) {
  Outcome Seen;
  Chosen.Receiver = &Seen;
  Chosen.Verify = false;
  const std::unique_ptr<Session> Trial = Session::start(Chosen);
  if (!Trial)
    return failure(Seen.Failure);
  const bool IsCuda = Chosen.Source == Language::Cuda;
  const bool Ran = Trial->runCell(IsCuda ? CudaTrial : CxxTrial);
  const std::string Device = Trial->describeDevice();
  Trial->finish();
  if (!Ran)
    return failure(Seen.Failure);
  if (Seen.Result != Answer)
    return failure("a trial gave '" + Seen.Result + "' in place of '" + Answer + "'");
  return IsCuda ? "a kernel ran on " + Device : "C++ code ran";
}

} // namespace curepl::doctor
