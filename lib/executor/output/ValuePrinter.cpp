#include "executor/output/ValuePrinter.h"

#include "executor/output/ScalarText.h"
#include "support/OwnMemory.h"
#include "support/Tables.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace curepl {
namespace {

using Form = Shape::Form;

constexpr size_t MaxItems = 100;
constexpr size_t MaxCharacters = 10'000;
/// Nested lists multiply, so the whole text has a limit too.
constexpr size_t MaxTextSize = 64 << 10;
constexpr size_t MaxDepth = 32;
/// Of a longer array on a device, only this many elements at each end are copied.
constexpr size_t MaxRemoteItems = 32;
constexpr size_t ItemsAtEachEnd = 5;

/// Up to `Size` bytes, stopping where the memory cannot be read.
std::string readSafely(const char *Address, size_t Size) {
  std::string Bytes(Size, '\0');
  const size_t Page = sys::Process::getPageSizeEstimate();
  size_t Done = 0;
  while (Done < Size) {
    const size_t Step =
        std::min(Size - Done, Page - reinterpret_cast<uintptr_t>(Address + Done) % Page);
    if (!tryToRead(Address + Done, {&Bytes[Done], Step}))
      break;
    Done += Step;
  }
  Bytes.resize(Done);
  return Bytes;
}

bool isNull(const Shape &Character, const char *Text, size_t Index) {
  return loadBits(Text + Index * Character.Size, 0, Character.Size * 8).isZero();
}

class Printer {
public:
  explicit Printer(const PrintedValue &Value)
      : Shapes(Value.Described.Shapes), Functions(Value.Functions), Remote(Value.Remote) {}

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

  void printVariable(const Shape &Type, const void *InShadow) {
    const DeviceRegion Where = Remote->variableAt(InShadow);
    printRemote(Type, Where.Start);
    const uint64_t ElementSize = Type.Kind == Form::Array ? Shapes[Type.Parts[0].Shape].Size : 0;
    Text +=
        " " + label(Where.Space, ElementSize ? counted(Type.Size / ElementSize, "element") : "");
  }

  /// For a container whose elements are on a device.
  void printRemoteItems(const Shape &Element, const char *Start, size_t Count) {
    const std::optional<DeviceRegion> Where =
        Count != 0 && Remote ? Remote->regionAt(Start) : std::nullopt;
    if (!Where && (Count == 0 || !readSafely(Start, 1).empty()))
      return printArray(Element, Start, Count);
    if (!Where) {
      Text += addressText(Start) + " <invalid memory address>";
      return;
    }
    printRemoteArray(Element, Start, Count);
    Text += " " + label(Where->Space, counted(Count, "element"));
  }

  /// With what it points to, if that is on a device. `Element` is null if its type is not known.
  void printPointer(const char *Pointer, const Shape *Element) {
    const std::optional<DeviceRegion> Where =
        Pointer && Remote ? Remote->regionAt(Pointer) : std::nullopt;
    if (!Where) {
      Text += pointerText(Pointer);
      return;
    }
    const uint64_t Count = Element && Element->Size != 0 ? Where->Size / Element->Size : 0;
    Text += addressText(Pointer) + " " +
            label(Where->Space, Count ? counted(Count, "element") : counted(Where->Size, "byte"));
    // The pointers of a linked structure would each show the rest of it.
    if (Count == 0 || FollowsPointer)
      return;
    const SaveAndRestore Following(FollowsPointer, true);
    Text += " ";
    printRemoteArray(*Element, Pointer, Count);
  }

  std::string Text;

private:
  static std::string label(StringRef Space, StringRef Extent) {
    return ("<" + Space + (Extent.empty() ? "" : ", ") + Extent + ">").str();
  }

  /// Arrays are copied a piece at a time, and anything else whole.
  bool isCopiedWhole(const Shape &Type) const {
    return Type.Kind != Form::Array || Type.Size <= MaxRemoteItems ||
           (Shapes[Type.Parts[0].Shape].IsText && Type.Size <= MaxCharacters);
  }

  void printRemote(const Shape &Type, const char *Start) {
    if (!isCopiedWhole(Type))
      return printRemoteArray(Shapes[Type.Parts[0].Shape], Start,
                              Type.Size / Shapes[Type.Parts[0].Shape].Size);
    printCopy(Type, Remote->read(Start, Type.Size).data(), Start);
  }

  void printCopy(const Shape &Type, const char *Copy, const char *Original) {
    const SaveAndRestore Moved(ToOriginal, Original - Copy);
    print(Type, Copy);
  }

  void printRemoteArray(const Shape &Element, const char *Start, size_t Count) {
    // Its elements are nested, whatever holds the array.
    Open.emplace_back(nullptr, Start);
    size_t Shown = 0;
    const auto PrintRun = [&](const char *First, size_t Length) {
      const std::string Copy =
          isCopiedWhole(Element) ? Remote->read(First, Length * Element.Size) : "";
      for (size_t At = 0; At < Length * Element.Size && Text.size() < MaxTextSize;
           At += Element.Size) {
        beginItem(Shown++);
        if (Copy.empty())
          printRemote(Element, First + At);
        else
          printCopy(Element, &Copy[At], First + At);
      }
    };
    PrintRun(Start, Count <= MaxRemoteItems ? Count : ItemsAtEachEnd);
    if (Count > MaxRemoteItems || Shown < Count)
      Text += Shown++ == 0 ? "{ ..." : ", ...";
    if (Count > MaxRemoteItems)
      PrintRun(Start + (Count - ItemsAtEachEnd) * Element.Size, ItemsAtEachEnd);
    endList(Shown);
    Open.pop_back();
  }

  void printContents(const Shape &Type, const char *Value) {
    switch (Type.Kind) {
    case Form::Opaque:
      Text += "@" + addressText(Value + ToOriginal);
      return;
    case Form::Bool:
    case Form::Signed:
    case Form::Unsigned:
    case Form::Character:
    case Form::Enum:
      Text += integerText(Type, loadBits(Value, 0, Type.Size * 8));
      return;
    case Form::Floating:
      Text += floatingText(Type, Value);
      return;
    case Form::NullPointer:
      Text += "nullptr_t";
      return;
    case Form::Pointer:
      return printPointer(load<const char *>(Value), Type.Parts.empty() ? nullptr : &part(0));
    case Form::String:
      return printTerminated(part(0), load<const char *>(Value));
    case Form::FunctionPointer:
      Text += "Function @" + addressText(load<const char *>(Value));
      return;
    case Form::Reference:
      Text += "@" + addressText(load<const char *>(Value));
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

  void printTerminated(const Shape &Character, const char *Start) {
    const std::string Bytes = readSafely(Start, (MaxCharacters + 1) * Character.Size);
    if (Bytes.size() < Character.Size)
      return printPointer(Start, &Character);
    size_t Count = 0;
    while ((Count + 1) * Character.Size <= Bytes.size() && !isNull(Character, Bytes.data(), Count))
      ++Count;
    printString(Character, Bytes.data(), Count);
  }

  void printArray(const Shape &Element, const char *Start, size_t Count) {
    if (Element.Kind == Form::Character && Element.IsText) {
      // Cling leaves out up to two final nulls.
      for (int Dropped = 0; Dropped < 2 && Count > 0; ++Dropped)
        Count -= isNull(Element, Start, Count - 1);
      return printString(Element, Start, Count);
    }
    size_t Index = 0;
    for (; Index < Count && beginItem(Index); ++Index)
      print(Element, Start + Index * Element.Size);
    endList(Index);
  }

  void printRecord(const Shape &Type, const char *Value) {
    if (!isNested())
      Text += "@" + addressText(Value + ToOriginal) + " ";
    size_t Index = 0;
    for (; Index < Type.Parts.size() && beginItem(Index); ++Index) {
      const ShapePart &Field = Type.Parts[Index];
      if (!Field.Name.empty())
        Text += Field.Name + " = ";
      if (Field.Width)
        Text += integerText(part(Index), loadBits(Value, Field.Position, Field.Width));
      else
        print(part(Index), Value + Field.Position / 8);
    }
    endList(Index);
  }

  const std::vector<Shape> &Shapes;
  ArrayRef<void *> Functions;
  DeviceMemory *Remote;
  /// From the copy that is being printed to where it came from.
  ptrdiff_t ToOriginal = 0;
  bool FollowsPointer = false;
  std::vector<std::pair<const Shape *, const char *>> Open;
};

template <class Lambda> void *addressOf(Lambda Function) {
  return reinterpret_cast<void *>(+Function);
}

} // namespace

std::string printValue(const PrintedValue &Value) {
  const ValueShape &Described = Value.Described;
  Printer Out(Value);
  if (Described.OnDevice)
    Out.printVariable(Described.Shapes[0], Value.Address);
  else
    Out.print(Described.Shapes[0], static_cast<const char *>(Value.Address));
  return Described.TypeName.empty()
             ? Out.Text
             : "(" + Described.TypeName + ") " + Out.Text + Described.Epilogue;
}

std::string printBundle(const PrintedValue &Value) {
  Printer Out(Value);
  if (Value.Described.BundleShape != 0 && !Value.Described.OnDevice)
    Out.print(Value.Described.Shapes[Value.Described.BundleShape],
              static_cast<const char *>(Value.Address));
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
      .Case("__curepl_print_remote", addressOf([](Printer *Out, const char *Start, size_t Count) {
              Out->printRemoteItems(Out->part(0), Start, Count);
            }))
      .Case("__curepl_print_pointer", addressOf([](Printer *Out, const char *Start) {
              Out->printPointer(Start, &Out->part(0));
            }))
      .Case("__curepl_print_item",
            addressOf([](Printer *Out, size_t Position) { return Out->beginItem(Position); }))
      .Case("__curepl_print_end",
            addressOf([](Printer *Out, size_t Count) { Out->endList(Count); }))
      .Case("__curepl_print_is_nested", addressOf([](Printer *Out) { return Out->isNested(); }))
      .Default(nullptr);
}

} // namespace curepl
