// The CPU device's PTX parser gives a module or a reason.
#include "Fuzzer.h"
#include "cpu/ptx/Parser.h"

void fuzz(llvm::StringRef Text) {
  if (llvm::Expected<curepl::ptx::Module> Parsed = curepl::ptx::parse(Text); !Parsed)
    assert(!toString(Parsed.takeError()).empty());
}
