// cuRAND's host API, through the library's own host generators, which give the same numbers.
#include "cpu/api/EntryPoints.h"
#include <curand.h>

using namespace llvm;

namespace curepl::cpu {
namespace {

/// Fills device memory once all earlier work is done, whichever stream the generator was given.
template <class Signature, int Id> struct Filler;
template <class Element, class... Rest, int Id>
struct Filler<curandStatus_t(curandGenerator_t, Element *, Rest...), Id> {
  static inline curandStatus_t (*Real)(curandGenerator_t, Element *, Rest...) = nullptr;

  static curandStatus_t call(curandGenerator_t Generator, Element *Into, Rest... Values) {
    if (!device().Captures.isEmpty()) {
      refuse("cuRAND's host API during a stream capture");
      return CURAND_STATUS_LAUNCH_FAILURE;
    }
    if (device().finishAll() != cudaSuccess)
      return CURAND_STATUS_PREEXISTING_FAILURE;
    return Real(Generator, device().Memory->Window.forHost(Into), Values...);
  }

  static void *wrap(void *Original) {
    Real = reinterpret_cast<decltype(Real)>(Original);
    return Real ? reinterpret_cast<void *>(&call) : nullptr;
  }
};

curandStatus_t acceptStream(curandGenerator_t, cudaStream_t) { return CURAND_STATUS_SUCCESS; }

} // namespace

void *findRandomFunction(StringRef Name, function_ref<void *(StringRef)> Library) {
#define FILLER(Function)                                                                           \
  {                                                                                                \
    #Function, Filler<decltype(Function), __COUNTER__>::wrap                                       \
  }
  static const StringMap<void *(*)(void *)> Fillers{
      FILLER(curandGenerate),          FILLER(curandGenerateLongLong),
      FILLER(curandGenerateUniform),   FILLER(curandGenerateUniformDouble),
      FILLER(curandGenerateNormal),    FILLER(curandGenerateNormalDouble),
      FILLER(curandGenerateLogNormal), FILLER(curandGenerateLogNormalDouble),
      FILLER(curandGeneratePoisson)};
#undef FILLER
  if (const auto Wrap = Fillers.lookup(Name))
    return Wrap(Library(Name));
  if (Name == "curandSetStream")
    return reinterpret_cast<void *>(&acceptStream);
  // These put their tables on a GPU.
  if (Name.ends_with("Distribution"))
    return nullptr;
  return Library(Name == "curandCreateGenerator" ? "curandCreateGeneratorHost" : Name);
}

} // namespace curepl::cpu
