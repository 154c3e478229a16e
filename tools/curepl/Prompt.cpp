#include "Prompt.h"

#include "HistoryFile.h"
#include "Pipe.h"
#include "support/Environment.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include <clocale>
#include <histedit.h>
#include <unistd.h>

using namespace llvm;

namespace curepl {
namespace {

constexpr size_t MaxCandidatesShown = 120;

void printInColumns(ArrayRef<std::string> Words) {
  const ArrayRef<std::string> Shown = Words.take_front(MaxCandidatesShown);
  size_t Width = 0;
  for (const std::string &Word : Shown)
    Width = std::max(Width, Word.size() + 2);
  const size_t Columns =
      std::max<size_t>(1, std::max(80U, sys::Process::StandardOutColumns()) / Width);
  for (const auto &[Index, Word] : enumerate(Shown))
    std::printf("%s%-*s", Index % Columns == 0 ? "\n" : "", static_cast<int>(Width), Word.c_str());
  if (Shown.size() < Words.size())
    std::printf("\n... and %zu more", Words.size() - Shown.size());
  std::printf("\n");
}

class Prompt {
public:
  explicit Prompt(Session &Interpreter)
      : Interpreter(Interpreter), Editor(el_init("curepl", stdin, stdout, stderr), el_end),
        Entries(history_init(), history_end) {
    HistEvent Event;
    history(Entries.get(), &Event, H_SETSIZE, HistoryFile::MaxEntries);
    history(Entries.get(), &Event, H_SETUNIQUE, 1);
    for (const std::string &Entry : Saved.read())
      history(Entries.get(), &Event, H_ENTER, Entry.c_str());

    EditLine *Edit = Editor.get();
    el_set(Edit, EL_CLIENTDATA, this);
    el_set(Edit, EL_EDITOR, "emacs");
    el_set(Edit, EL_SIGNAL, 1);
    el_set(Edit, EL_HIST, history, Entries.get());
    el_set(Edit, EL_PROMPT, +[](EditLine *From) { return of(From).Text.c_str(); });
    el_set(
        Edit, EL_ADDFN, "complete", "", +[](EditLine *From, int) { return of(From).complete(); });
    el_set(Edit, EL_BIND, "^I", "complete", nullptr);
    el_set(Edit, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(Edit, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    el_set(Edit, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
    el_set(Edit, EL_BIND, "\\e[1;5C", "em-next-word", nullptr);
    el_set(Edit, EL_BIND, "\\e[1;5D", "ed-prev-word", nullptr);
  }

  void run() {
    while (!Interpreter.hasEnded()) {
      Interpreter.idle();
      Text = Interpreter.isRawInput() ? "[curepl]! " : "[curepl]$ ";
      if (Interpreter.isContinuing())
        Text += "? " + std::string(2 * Interpreter.openBrackets(), ' ');
      // libedit shows the prompt before it takes over the terminal, and loses a Ctrl-D in between.
      el_set(Editor.get(), EL_PREP_TERM, 1);
      int Count = 0;
      const char *Read = el_gets(Editor.get(), &Count);
      const bool Interrupted = !Read && Count < 0 && errno == EINTR;
      if (Read) {
        enter(StringRef(Read).rtrim('\n'));
        continue;
      }
      std::printf("\n");
      std::fflush(stdout);
      if (!Interrupted)
        return Interpreter.endOfInput();
      Interpreter.cancelInput();
      remember();
    }
  }

private:
  static Prompt &of(EditLine *Editor) {
    Prompt *Self = nullptr;
    el_get(Editor, EL_CLIENTDATA, &Self);
    return *Self;
  }

  /// An entry that is recalled from the history may have several lines.
  void enter(StringRef Lines) {
    Pending += (Pending.empty() ? "" : "\n") + Lines.str();
    for (const StringRef Line : split(Lines, '\n'))
      Interpreter.addLine(Line);
    if (!Interpreter.isContinuing())
      remember();
  }

  void remember() {
    const std::string Entry = StringRef(std::exchange(Pending, {})).rtrim().str();
    HistEvent Event;
    if (!Entry.empty() && history(Entries.get(), &Event, H_ENTER, Entry.c_str()) > 0)
      Saved.append(Entry);
  }

  unsigned char complete() {
    const LineInfo *Line = el_line(Editor.get());
    const StringRef Typed(Line->buffer, Line->cursor - Line->buffer);
    // Indentation, or a tab in pasted text, which has more input right behind it.
    if (Typed.empty() || isSpace(Typed.back()) || inputIsWaiting()) {
      el_insertstr(Editor.get(), "\t");
      return CC_REFRESH;
    }
    const Session::Completions Found = Interpreter.complete(Typed);
    if (Found.Candidates.empty())
      return CC_REFRESH_BEEP;
    // They are sorted, so the first and last differ soonest.
    const std::string &First = Found.Candidates.front();
    const std::string Common(First.begin(),
                             std::ranges::mismatch(First, Found.Candidates.back()).in1);
    if (Common.size() > Found.Replaced) {
      el_insertstr(Editor.get(), Common.substr(Found.Replaced).c_str());
      return CC_REFRESH;
    }
    printInColumns(Found.Candidates);
    return CC_REDISPLAY;
  }

  Session &Interpreter;
  std::unique_ptr<EditLine, void (*)(EditLine *)> Editor;
  std::unique_ptr<History, void (*)(History *)> Entries;
  HistoryFile Saved;
  std::string Text;
  /// The lines of the input that is being typed, which become one history entry.
  std::string Pending;
};

} // namespace

void runPrompt(Session &Interpreter, StringRef Program) {
  // libedit drops non-ASCII characters in the C locale.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  // The packaged ncurses cannot read the system's terminfo, so it comes with its own.
  const std::string Others = environmentVariable("TERMINFO_DIRS");
  const std::string Own = (sys::path::parent_path(Program) + "/../lib/curepl/terminfo").str();
  setenv("TERMINFO_DIRS", (Others + ":" + Own).c_str(), 1);
  Prompt(Interpreter).run();
}

} // namespace curepl
