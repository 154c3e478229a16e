#include "executor/jit/Debugger.h"

#include "llvm/Object/ELF.h"
#include <sys/prctl.h>
#include <unistd.h>

using namespace llvm;

// gdb's interface, which LLVM defines and the binary exports.
extern jit_descriptor Registered asm("__jit_debug_descriptor");
void notifyDebugger() asm("__jit_debug_register_code");

namespace curepl {
namespace {

void announce(jit_code_entry &Entry, jit_actions_t Action) {
  Registered.relevant_entry = &Entry;
  Registered.action_flag = Action;
  notifyDebugger();
}

} // namespace

DebugObject::DebugObject(std::string Object, const StringMap<uint64_t> &Sections)
    : Image(std::move(Object)) {
  const auto File = cantFail(object::ELF64LEFile::create(Image));
  for (const object::ELF64LE::Shdr &Section : cantFail(File.sections()))
    if (Section.sh_flags & ELF::SHF_ALLOC)
      const_cast<object::ELF64LE::Shdr &>(Section).sh_addr =
          Sections.lookup(cantFail(File.getSectionName(Section)));
  Entry = {Registered.first_entry, nullptr, Image.data(), Image.size()};
  if (Entry.next_entry)
    Entry.next_entry->prev_entry = &Entry;
  Registered.first_entry = &Entry;
  announce(Entry, JIT_REGISTER_FN);
}

DebugObject::~DebugObject() {
  (Entry.prev_entry ? Entry.prev_entry->next_entry : Registered.first_entry) = Entry.next_entry;
  if (Entry.next_entry)
    Entry.next_entry->prev_entry = Entry.prev_entry;
  announce(Entry, JIT_UNREGISTER_FN);
}

std::string inviteDebugger() {
  // Many systems let only a parent trace a process. This opens it to its own user alone.
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  return "To debug host code, run in another terminal: gdb -p " + std::to_string(getpid()) + "\n";
}

} // namespace curepl
