#include "executor/output/Show.h"

#include "executor/output/ValuePrinter.h"
#include "protocol/Codec.h"
#include <cstdarg>
#include <iostream>

using namespace llvm;

namespace curepl {
namespace {

/// The functions that user code calls have no room for context.
ShowContext Context;
thread_local std::string Shown;

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the compiler emits this call.
void show(const char *Shape, size_t ShapeSize, const void *Value, ...) {
  const ValueShape Described = decode<ValueShape>({Shape, ShapeSize}).value_or(ValueShape());
  std::vector<void *> Functions(Described.FunctionCount);
  va_list Rest;
  va_start(Rest, Value);
  for (void *&Function : Functions)
    Function = va_arg(Rest, void *);
  va_end(Rest);

  std::optional<DeviceMemory> Remote;
  if (Context.Cuda)
    Remote.emplace(*Context.Cuda, *Context.WaitsForDevice);
  const PrintedValue Printed{Described, Functions, Value, Remote ? &*Remote : nullptr};
  Shown = printValue(Printed);
  if (Described.TypeName.empty())
    return;
  std::cout.flush();
  if (Context.Notebook) {
    Context.Notebook->send({Relayed::Topic::Value, Shown, printBundle(Printed)});
    return;
  }
  Shown += '\n';
  std::fwrite(Shown.data(), 1, Shown.size(), stdout);
}

const char *lastShown(size_t *Size) {
  *Size = Shown.size();
  return Shown.data();
}

} // namespace

void *findShowFunction(StringRef Name, const ShowContext &Given) {
  if (Name != "__curepl_show")
    return Name == "__curepl_shown" ? reinterpret_cast<void *>(&lastShown) : nullptr;
  Context = Given;
  return reinterpret_cast<void *>(&show);
}

} // namespace curepl
