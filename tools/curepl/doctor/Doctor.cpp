#include "doctor/Doctor.h"

#include "doctor/Checks.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace curepl {
namespace {

/// Flushes, so that the report shows how far it got if a driver hangs.
void print(ArrayRef<doctor::Finding> Findings, raw_ostream &Out) {
  for (const auto &[Subject, Text, Remedy] : Findings) {
    Out << formatv("{0,-8}{1,-16}{2}\n", Remedy.empty() ? "ok" : "missing", Subject, Text);
    if (!Remedy.empty())
      Out.indent(24) << "-> " << Remedy << '\n';
  }
  Out.flush();
}

} // namespace

bool runDoctor(const Options &Chosen, raw_ostream &Out) {
  // The headers and the cache can be checked without a toolkit.
  Options WithoutCuda = Chosen;
  WithoutCuda.Source = Language::Cxx;
  Expected<Toolchain> Tools = Toolchain::find(WithoutCuda);
  if (Tools)
    print({{"curepl " CUREPL_VERSION, Chosen.Program}}, Out);
  else
    print({{"curepl " CUREPL_VERSION, toString(Tools.takeError()),
            "Install curepl again. To have it on the PATH, link to the binary; do not move it."}},
          Out);

  if (Chosen.Source == Language::Cuda)
    print(doctor::checkGpu(), Out);
  if (Tools) {
    if (Chosen.Source == Language::Cuda)
      print(doctor::checkToolkit(Chosen), Out);
    const StartCompiler Config = Tools->compiler(/*ForDevice=*/false, /*Architecture=*/"");
    print(doctor::checkHeaders(Tools->worker(), Config), Out);
    print(doctor::checkCache(Config.CacheFolder), Out);
  }
  print(doctor::checkNotebookKernel(Chosen.Program), Out);

  Expected<std::string> Trial = doctor::runTrial(Chosen);
  if (!Trial) {
    Out << "\ncurepl cannot run: " << toString(Trial.takeError()) << '\n';
    return false;
  }
  Out << "\ncurepl works: " << *Trial << '\n';
  return true;
}

} // namespace curepl
