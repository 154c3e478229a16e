#include "compiler/device/Libdevice.h"

#include "support/Error.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace curepl {

Error Libdevice::supply(const SymbolSet &Changed, DefinitionStore &Store) {
  SmallVector<Symbol *> Wanted;
  for (const Symbol *User : Changed)
    for (const Symbol::Use &Each : User->Uses)
      if (!Each.Target->Definition && Each.Target->Name.starts_with("__nv_"))
        Wanted.push_back(Each.Target);
  if (Wanted.empty())
    return Error::success();

  if (!Library) {
    auto Bitcode = MemoryBuffer::getFile(Path);
    if (!Bitcode)
      return failure("cannot read " + Path + ": " + Bitcode.getError().message());
    LLVMContext &Context = Changed.front()->Definition->getContext();
    if (Error Failed = getOwningLazyBitcodeModule(std::move(*Bitcode), Context).moveInto(Library))
      return Failed;
  }

  while (!Wanted.empty()) {
    Symbol *Next = Wanted.pop_back_val();
    auto *Found = dyn_cast_or_null<GlobalObject>(Library->getNamedValue(Next->Name));
    if (Next->Definition || !Found || Found->isDeclaration())
      continue;
    if (Error Failed = Found->materialize())
      return Failed;
    // Its tables are not marked as constants.
    if (auto *Table = dyn_cast<GlobalVariable>(Found))
      Table->setConstant(true);
    Store.define(*Found);
    for (const Symbol::Use &Each : Next->Uses)
      Wanted.push_back(Each.Target);
  }
  return Error::success();
}

} // namespace curepl
