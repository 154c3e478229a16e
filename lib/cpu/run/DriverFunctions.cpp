// printf, assert, malloc and free for kernels, and the ways in which a kernel stops itself.
#include "cpu/run/Escape.h"
#include "cpu/run/LaneFunctions.h"
#include "cpu/run/Services.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

template <class T> T &slot(BlockState &State, size_t Index, int Lane) {
  return *reinterpret_cast<T *>(State.In[Index][Lane]);
}

/// Expands a format with arguments that lie one after another, each at its own alignment.
class Formatter {
public:
  Formatter(const AddressWindow &Window, const char *Arguments)
      : Window(Window), Next(Window.forHost(Arguments)) {}

  void expand(StringRef Format) {
    for (size_t Percent = Format.find('%'); Percent != StringRef::npos;
         Percent = Format.find('%')) {
      const size_t End = Format.find_first_not_of("+-# 0123456789.*hlzjt", Percent + 1);
      if (End == StringRef::npos)
        break;
      Out << Format.take_front(Percent);
      convert(Format.slice(Percent, End), Format[End]);
      Format = Format.drop_front(End + 1);
    }
    Out << Format;
  }

  std::string Text;
  int ArgumentCount = 0;

private:
  template <class T> T take() {
    Next = reinterpret_cast<const char *>(alignAddr(Next, Align(sizeof(T)))) + sizeof(T);
    ++ArgumentCount;
    return reinterpret_cast<const T *>(Next)[-1];
  }

  void convert(StringRef Flags, char Kind) {
    std::string Spec;
    for (const char Flag : Flags)
      Spec += Flag == '*' ? std::to_string(take<int>()) : std::string(1, Flag);
    Spec += Kind;
    if (StringRef("aAeEfFgG").contains(Kind)) {
      Out << format(Spec.c_str(), take<double>());
    } else if (Kind == 's') {
      const char *String = Window.forHost(take<const char *>());
      Out << format(Spec.c_str(), String ? String : "(null)");
    } else if (!StringRef("cdiouxXp").contains(Kind)) {
      Out << (Kind == '%' ? "%" : Spec);
    } else if (Kind == 'p' || Flags.find_first_of("lzjt") != StringRef::npos) {
      Out << format(Spec.c_str(), take<long long>());
    } else {
      Out << format(Spec.c_str(), take<int>());
    }
  }

  const AddressWindow &Window;
  const char *Next;
  raw_string_ostream Out{Text};
};

void print(BlockState &State, uint32_t Mask) {
  const AddressWindow &Window = State.Host->Memory.Window;
  forEachLane(Mask, [&](int Lane) {
    const char *Format = Window.forHost(slot<const char *>(State, 1, Lane));
    Formatter Line(Window, slot<const char *>(State, 2, Lane));
    Line.expand(Format);
    State.Host->print(Line.Text);
    slot<int>(State, 0, Lane) = Format ? Line.ArgumentCount : -1;
  });
}

void failAssertion(BlockState &State, uint32_t Mask) {
  State.Host->flushOutput();
  forEachLane(Mask, [&](int Lane) {
    const auto Text = [&](size_t Index) {
      return StringRef(State.Host->Memory.Window.forHost(slot<const char *>(State, Index, Lane)))
          .str();
    };
    const auto [X, Y, Z] = State.indexOfThread(State.Running->Thread[3] + Lane);
    const auto &Block = State.BlockIndex;
    std::fprintf(stderr,
                 "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
                 Text(1).c_str(), slot<unsigned>(State, 2, Lane), Text(3).c_str(), Block[0],
                 Block[1], Block[2], X, Y, Z, Text(0).c_str());
  });
  escape(cudaErrorAssert);
}

void allocate(BlockState &State, uint32_t Mask) {
  forEachLane(Mask, [&](int Lane) {
    slot<void *>(State, 0, Lane) = State.Host->allocate(slot<uint64_t>(State, 1, Lane));
  });
}

void release(BlockState &State, uint32_t Mask) {
  forEachLane(Mask, [&](int Lane) { State.Host->release(slot<void *>(State, 0, Lane)); });
}

/// Takes the bytes in use and the limit themselves.
void checkStack(BlockState &State, uint32_t Mask) {
  forEachLane(Mask, [&](int Lane) {
    if (State.In[0][Lane] > State.In[1][Lane])
      escape(cudaErrorIllegalAddress);
  });
}

} // namespace

LaneFunction findDriverFunction(StringRef Name) {
  return StringSwitch<LaneFunction>(Name)
      .Case("vprintf", print)
      .Case("__assertfail", failAssertion)
      .Case("malloc", allocate)
      .Case("free", release)
      .Case("checkStack", checkStack)
      .Case(
          "trap", +[](BlockState &, uint32_t) { escape(cudaErrorLaunchFailure); })
      .Default(nullptr);
}

} // namespace curepl::cpu
