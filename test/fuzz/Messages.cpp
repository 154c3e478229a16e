// Bytes are either refused, or are exactly the message that they decode to.
#include "Fuzzer.h"
#include "protocol/Codec.h"
#include "protocol/CompilerMessages.h"
#include "protocol/ExecutorMessages.h"
#include "protocol/RelayMessages.h"

using namespace curepl;

namespace {

/// Random bytes seldom get past the first field, so they are also laid over a real message.
template <class Message> void check(llvm::StringRef Bytes) {
  std::string Damaged = encode(Message());
  if (!Bytes.empty())
    Damaged.replace(static_cast<unsigned char>(Bytes[0]) % Damaged.size(), Bytes.size() / 2,
                    Bytes.drop_front());
  for (const llvm::StringRef Each : {Bytes, llvm::StringRef(Damaged)})
    if (const std::optional<Message> Decoded = decode<Message>(Each))
      assert(encode(*Decoded) == Each);
}

} // namespace

void fuzz(llvm::StringRef Bytes) {
  check<CompilerRequest>(Bytes);
  check<CompileInput>(Bytes);
  check<CompileReply>(Bytes);
  check<Answer>(Bytes);
  check<ExecutorRequest>(Bytes);
  check<RunInput>(Bytes);
  check<ExecutorReply>(Bytes);
  check<Relayed>(Bytes);
  check<RelayReply>(Bytes);
}
