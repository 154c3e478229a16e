#include "executor/display/Delivery.h"

#include "executor/output/Relay.h"
#include "support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/ScopedPrinter.h"
#include <iostream>

using namespace llvm;

namespace curepl::pictures {
namespace {

struct FileType {
  StringLiteral Mime;
  StringLiteral Extension;
  bool IsBinary = false;
};

/// The first that a picture has is the one that is written.
constexpr FileType FileTypes[] = {
    {"image/svg+xml", "svg"},         {"image/png", "png", true},
    {"image/jpeg", "jpg", true},      {"image/gif", "gif", true},
    {"application/pdf", "pdf", true}, {"text/html", "html"},
    {"text/markdown", "md"},          {"text/latex", "tex"},
    {"application/json", "json"},
};

/// What a notebook's page would have provided.
constexpr StringLiteral PageHead =
    "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n"
    "<style>:root { color-scheme: light dark; font-family: sans-serif }\n"
    "table { border-collapse: collapse }\n"
    "td, th { padding: .3em .8em; text-align: right; border-bottom: 1px solid #8884 }</style>\n";

Expected<std::string> contentsOf(const json::Value &Form, const FileType &Type) {
  const std::optional<StringRef> Given = Form.getAsString();
  std::string Text = Given ? Given->str() : to_string(Form);
  if (!Type.IsBinary)
    return Type.Extension == "html" ? PageHead.str() + Text : Text;
  erase_if(Text, isSpace);
  std::vector<char> Bytes;
  if (Error Failed = decodeBase64(Text, Bytes))
    return inStage(Type.Mime, std::move(Failed));
  return std::string(Bytes.begin(), Bytes.end());
}

Expected<std::string> writeNewFile(StringRef Stem, StringRef Extension, StringRef Contents) {
  for (unsigned Number = 1;; ++Number) {
    const std::string Name = (Stem + "-" + Twine(Number) + "." + Extension).str();
    std::error_code Failed;
    raw_fd_ostream Out(Name, Failed, sys::fs::CD_CreateNew);
    if (Failed == std::errc::file_exists)
      continue;
    if (!Failed) {
      Out << Contents;
      Out.close();
      Failed = Out.error();
      Out.clear_error();
    }
    if (Failed)
      return failure("cannot write " + Name + ": " + Failed.message());
    return Name;
  }
}

} // namespace

Error deliver(Picture Drawn, StringRef Stem, Relay *Notebook) {
  std::cout.flush();
  if (Notebook) {
    std::fflush(stdout);
    Notebook->send(
        {Relayed::Topic::Display, Drawn.Text, to_string(json::Value(std::move(Drawn.Forms)))});
    return Error::success();
  }
  std::string Line = Drawn.Text + "\n";
  const auto *Type =
      find_if(FileTypes, [&](const FileType &Each) { return Drawn.Forms.get(Each.Mime); });
  if (Type != std::end(FileTypes)) {
    Expected<std::string> Contents = contentsOf(*Drawn.Forms.get(Type->Mime), *Type);
    if (!Contents)
      return Contents.takeError();
    Expected<std::string> Name = writeNewFile(Stem, Type->Extension, *Contents);
    if (!Name)
      return Name.takeError();
    Line = *Name + ": " + Line;
  }
  std::fwrite(Line.data(), 1, Line.size(), stdout);
  return Error::success();
}

} // namespace curepl::pictures
