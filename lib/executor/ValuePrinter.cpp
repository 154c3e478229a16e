#include "executor/ValuePrinter.h"

#include "executor/ScalarText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Process.h"
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

using namespace llvm;

namespace curepl {
namespace {

using Form = Shape::Form;

constexpr size_t MaxItems = 100;
constexpr size_t MaxCharacters = 10'000;
/// Nested lists multiply, so the whole text has a limit too.
constexpr size_t MaxTextSize = 64 << 10;
constexpr size_t MaxDepth = 32;

bool isMapped(const char *Address) {
  const size_t Page = sys::Process::getPageSizeEstimate();
  return msync(const_cast<char *>(Address) - reinterpret_cast<uintptr_t>(Address) % Page, 1,
               MS_ASYNC) == 0;
}

/// Up to `Size` bytes, stopping where the memory cannot be read.
std::string readSafely(const char *Address, size_t Size) {
  std::string Bytes(Size, '\0');
  const size_t Page = sys::Process::getPageSizeEstimate();
  size_t Done = 0;
  while (Done < Size) {
    const size_t Step =
        std::min(Size - Done, Page - reinterpret_cast<uintptr_t>(Address + Done) % Page);
    const iovec Into{&Bytes[Done], Step};
    const iovec From{const_cast<char *>(Address + Done), Step};
    if (process_vm_readv(getpid(), &Into, 1, &From, 1, 0) <= 0)
      break;
    Done += Step;
  }
  Bytes.resize(Done);
  return Bytes;
}

APInt loadBits(const char *Address, uint64_t BitOffset, unsigned Width) {
  APInt Bytes(alignTo(BitOffset % 8 + Width, 8), 0);
  LoadIntFromMemory(Bytes, reinterpret_cast<const uint8_t *>(Address) + BitOffset / 8,
                    Bytes.getBitWidth() / 8);
  return Bytes.extractBits(Width, BitOffset % 8);
}

const char *loadPointer(const char *Address) {
  const char *Pointer = nullptr;
  std::memcpy(static_cast<void *>(&Pointer), Address, sizeof Pointer);
  return Pointer;
}

class Printer {
public:
  Printer(const ValueShape &Described, ArrayRef<void *> Functions)
      : Shapes(Described.Shapes), Functions(Functions) {}

  void print(const Shape &Type, const char *Value) {
    if (is_contained(Open, std::pair(&Type, Value))) {
      Text += "<recursion detected>";
    } else if (Open.size() == MaxDepth) {
      Text += "<too deep>";
    } else {
      Open.emplace_back(&Type, Value);
      printContents(Type, Value);
      Open.pop_back();
    }
  }

  /// The shape of a part of the value that is being printed.
  const Shape &part(unsigned Index) const { return Shapes[Open.back().first->Parts[Index].Shape]; }

  bool isNested() const { return Open.size() > 1; }

  bool beginItem(size_t Position) {
    Text += Position == 0 ? "{ " : ", ";
    if (Position < MaxItems && Text.size() < MaxTextSize)
      return true;
    Text += "... <cut short after " + std::to_string(Position) + " elements>";
    return false;
  }

  void endList(size_t Count) { Text += Count == 0 && !Text.ends_with("elements>") ? "{}" : " }"; }

  void printString(const Shape &Character, const char *Start, size_t Count, bool IsRaw = false) {
    const StringRef Bytes(Start, std::min(Count, MaxCharacters) * Character.Size);
    Text += IsRaw ? '"' + Bytes.str() + '"' : stringText(Character, Bytes);
    if (Count > MaxCharacters)
      Text += " <cut short after " + std::to_string(MaxCharacters) + " characters>";
  }

  std::string Text;

private:
  void printContents(const Shape &Type, const char *Value) {
    switch (Type.Kind) {
    case Form::Opaque:
      Text += "@" + addressText(Value);
      return;
    case Form::Bool:
    case Form::Signed:
    case Form::Unsigned:
    case Form::Character:
    case Form::Enum:
      return printInteger(Type, loadBits(Value, 0, Type.Size * 8));
    case Form::Floating:
      Text += floatingText(Type, Value);
      return;
    case Form::NullPointer:
      Text += "nullptr_t";
      return;
    case Form::Pointer:
      return printPointer(loadPointer(Value));
    case Form::String:
      return printTerminated(part(0), loadPointer(Value));
    case Form::FunctionPointer:
      Text += "Function @" + addressText(loadPointer(Value));
      return;
    case Form::Reference:
      Text += "@" + addressText(loadPointer(Value));
      return;
    case Form::Array:
      return printArray(part(0), Value, part(0).Size ? Type.Size / part(0).Size : 0);
    case Form::Record:
      return printRecord(Type, Value);
    case Form::Visited:
      return reinterpret_cast<void (*)(Printer *, const void *)>(Functions[Type.Function])(this,
                                                                                           Value);
    case Form::Custom:
      Text += reinterpret_cast<std::string (*)(const void *)>(Functions[Type.Function])(
          Value + Type.Parts[0].Position / 8);
      return;
    }
  }

  void printInteger(const Shape &Type, const APInt &Value) {
    if (Type.Kind != Form::Enum) {
      Text += integerText(Type, Value);
      return;
    }
    const bool IsSigned = Type.Parts[0].Position != 0;
    const APInt Wide = IsSigned ? Value.sextOrTrunc(64) : Value.zextOrTrunc(64);
    ListSeparator Or(" ? ");
    for (const ShapePart &Enumerator : drop_begin(Type.Parts))
      if (Enumerator.Position == Wide.getZExtValue())
        Text += (Twine(Or) + "(" + Enumerator.Name + ")").str();
    Text += " : (" + Type.Name + ") " + toString(Value, 10, IsSigned);
  }

  void printPointer(const char *Pointer) {
    if (!Pointer)
      Text += "nullptr";
    else
      Text += addressText(Pointer) + (isMapped(Pointer) ? "" : " <invalid memory address>");
  }

  void printTerminated(const Shape &Character, const char *Start) {
    const std::string Bytes = readSafely(Start, (MaxCharacters + 1) * Character.Size);
    if (Bytes.size() < Character.Size)
      return printPointer(Start);
    size_t Count = 0;
    while ((Count + 1) * Character.Size <= Bytes.size() &&
           !loadBits(&Bytes[Count * Character.Size], 0, Character.Size * 8).isZero())
      ++Count;
    printString(Character, Bytes.data(), Count);
  }

  void printArray(const Shape &Element, const char *Start, size_t Count) {
    if (Element.Kind == Form::Character && Element.IsText) {
      // Cling leaves out up to two final nulls.
      for (int Dropped = 0; Dropped < 2 && Count > 0; ++Dropped)
        Count -= loadBits(Start + (Count - 1) * Element.Size, 0, Element.Size * 8).isZero();
      return printString(Element, Start, Count);
    }
    size_t Index = 0;
    for (; Index < Count && beginItem(Index); ++Index)
      print(Element, Start + Index * Element.Size);
    endList(Index);
  }

  void printRecord(const Shape &Type, const char *Value) {
    if (!isNested())
      Text += "@" + addressText(Value) + " ";
    size_t Index = 0;
    for (; Index < Type.Parts.size() && beginItem(Index); ++Index) {
      const ShapePart &Field = Type.Parts[Index];
      if (!Field.Name.empty())
        Text += Field.Name + " = ";
      if (Field.Width)
        printInteger(part(Index), loadBits(Value, Field.Position, Field.Width));
      else
        print(part(Index), Value + Field.Position / 8);
    }
    endList(Index);
  }

  const std::vector<Shape> &Shapes;
  ArrayRef<void *> Functions;
  std::vector<std::pair<const Shape *, const char *>> Open;
};

template <class Lambda> void *addressOf(Lambda Function) {
  return reinterpret_cast<void *>(+Function);
}

} // namespace

std::string printValue(const ValueShape &Described, ArrayRef<void *> Functions, const void *Value) {
  Printer Out(Described, Functions);
  Out.print(Described.Shapes[0], static_cast<const char *>(Value));
  return Described.TypeName.empty()
             ? Out.Text
             : "(" + Described.TypeName + ") " + Out.Text + Described.Epilogue;
}

std::string printBundle(const ValueShape &Described, ArrayRef<void *> Functions,
                        const void *Value) {
  Printer Out(Described, Functions);
  if (Described.BundleShape != 0)
    Out.print(Described.Shapes[Described.BundleShape], static_cast<const char *>(Value));
  return Out.Text;
}

void *findPrinterCallback(StringRef Name) {
  return StringSwitch<void *>(Name)
      .Case("__curepl_print_text",
            addressOf([](Printer *Out, const char *Text) { Out->Text += Text; }))
      .Case("__curepl_print_part", addressOf([](Printer *Out, unsigned Index, const char *Value) {
              Out->print(Out->part(Index), Value);
            }))
      .Case("__curepl_print_string",
            addressOf([](Printer *Out, unsigned Index, const char *Start, size_t Count) {
              // As in Cling, a std::string is shown as it is.
              Out->printString(Out->part(Index), Start, Count, Out->part(Index).Name.empty());
            }))
      .Case("__curepl_print_item",
            addressOf([](Printer *Out, size_t Position) { return Out->beginItem(Position); }))
      .Case("__curepl_print_end",
            addressOf([](Printer *Out, size_t Count) { Out->endList(Count); }))
      .Case("__curepl_print_is_nested", addressOf([](Printer *Out) { return Out->isNested(); }))
      .Default(nullptr);
}

} // namespace curepl
