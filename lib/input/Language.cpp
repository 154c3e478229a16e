#include "input/Language.h"

#include "llvm/TargetParser/Triple.h"

using namespace clang;

namespace curepl {

const LangOptions &cxxOptions() {
  static const LangOptions Options = [] {
    LangOptions Result;
    std::vector<std::string> Includes;
    LangOptions::setLangDefaults(Result, Language::CXX, {}, Includes, LangStandard::lang_gnucxx23);
    return Result;
  }();
  return Options;
}

} // namespace curepl
