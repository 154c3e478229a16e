#include "cpu/ptx/Parser.h"

#include "cpu/ptx/Constant.h"
#include "support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace curepl::ptx {
namespace {

std::optional<Type> typeNamed(StringRef Name) {
  if (Name == "pred")
    return Pred;
  Type Result;
  Result.Count = Name.consume_back("x2") ? 2 : 1;
  if (Name == "e4m3" || Name == "e5m2")
    return Type{Name == "e4m3" ? Type::E4M3 : Type::E5M2, 8, Result.Count};
  if (Name.consume_front("tf"))
    Result.Kind = Type::TensorFloat;
  else if (Name.consume_front("bf"))
    Result.Kind = Type::BrainFloat;
  else if (Name.consume_front("f"))
    Result.Kind = Type::Float;
  else if (Name.consume_front("s"))
    Result.Kind = Type::Signed;
  else if (Name.consume_front("u"))
    Result.Kind = Type::Unsigned;
  else if (!Name.consume_front("b"))
    return std::nullopt;
  if (!to_integer(Name, Result.Bits, 10) || !isPowerOf2_32(Result.Bits) || Result.Bits > 128)
    return std::nullopt;
  return Result;
}

std::optional<Space> spaceNamed(StringRef Directive) {
  return StringSwitch<std::optional<Space>>(Directive)
      .Case(".global", Space::Global)
      .Case(".const", Space::Constant)
      .Case(".shared", Space::Shared)
      .Case(".local", Space::Local)
      .Case(".param", Space::Parameter)
      .Default(std::nullopt);
}

bool isName(StringRef Token) {
  return !Token.empty() && Token != "WARP_SZ" &&
         (isAlpha(Token[0]) || StringRef("_$%").contains(Token[0]));
}

/// The names declared between one pair of braces.
struct Scope {
  size_t Parent = 0;
  StringMap<Operand> Names;
  /// `%r<9>` declares `%r0` to `%r8`, of which only those that are used get an index.
  StringMap<unsigned> RangeBits;
};

class Parser {
public:
  explicit Parser(StringRef Source) : Tokens(Source) {}

  Expected<Module> parseModule() {
    while (!Tokens.peek().empty())
      parseTopLevel();
    if (!Problem.empty())
      return failure(Problem);
    return std::move(Result);
  }

private:
  void fail() {
    if (Problem.empty())
      Problem = ("cannot read the PTX at `" + Tokens.line() + "`").str();
    Tokens.stop();
  }

  void expect(StringRef Mark) {
    if (!Tokens.take(Mark))
      fail();
  }

  /// Whether there is another item before `Closer`, which is taken.
  bool hasMore(StringRef Closer) {
    Tokens.take(",");
    if (Tokens.peek().empty())
      fail();
    return Problem.empty() && !Tokens.take(Closer);
  }

  void skipPast(StringRef Mark) {
    while (hasMore(Mark))
      Tokens.take();
  }

  void parseTopLevel() {
    const StringRef Next = Tokens.peek();
    if (Tokens.take(".target")) {
      Tokens.peek().substr(strlen("sm_")).consumeInteger(10, Result.Architecture);
      Tokens.skipLine();
    } else if (Tokens.take(".file")) {
      parseFile();
    } else if (is_contained({".version", ".address_size"}, Next)) {
      Tokens.skipLine();
    } else if (is_contained({".visible", ".extern", ".weak", ".common"}, Next)) {
      Tokens.take();
    } else if (Next == ".entry" || Next == ".func") {
      parseFunction();
    } else if (spaceNamed(Next)) {
      parseVariables(Result.Variables);
    } else if (Next == ".section" || Next == ".pragma") {
      skipPast(Next == ".section" ? "}" : ";");
    } else {
      fail();
    }
  }

  /// The name may come after its folder, in a string of its own.
  void parseFile() {
    StringRef &Name = Result.Files[parseFileNumber()];
    while (Tokens.peek().starts_with("\""))
      Name = Tokens.take().trim('"');
    while (Tokens.take(","))
      Tokens.take();
  }

  void parseLocation() {
    Here.File = parseFileNumber();
    Here.Line = parseNumber();
    Tokens.skipLine();
  }

  Operand require(const std::optional<Operand> &Parsed) {
    if (!Parsed)
      fail();
    return Parsed.value_or(Operand());
  }

  /// The largest numbers are not keys of a DenseMap.
  unsigned parseFileNumber() { return parseNumber() & INT32_MAX; }

  int64_t parseNumber() { return require(parseConstant(Tokens)).Value; }

  Operand lookUp(StringRef Name) {
    const StringRef Stem = Name.rtrim("0123456789");
    for (size_t At = Current; At != 0; At = Scopes[At].Parent) {
      Scope &Candidate = Scopes[At];
      if (const auto Found = Candidate.Names.find(Name); Found != Candidate.Names.end())
        return Found->second;
      if (const unsigned Bits = Stem == Name ? 0 : Candidate.RangeBits.lookup(Stem))
        return Candidate.Names[Name] = addRegister(Bits);
    }
    // It may be a label further on, so the scope is kept until the function ends.
    return {.Kind = Name == "_" ? Operand::Sink : Operand::Named,
            .Index = static_cast<unsigned>(Current),
            .Name = Name};
  }

  Operand addRegister(unsigned Bits) {
    Building.RegisterBits.push_back(Bits);
    return {Operand::Register, static_cast<unsigned>(Building.RegisterBits.size() - 1)};
  }

  std::optional<Operand> parseList(StringRef Closer, unsigned Depth, bool InCall = false) {
    Operand List{Operand::List};
    while (!Tokens.take(Closer)) {
      if (Depth > MaxNesting || (!List.Items.empty() && !Tokens.take(",")))
        return std::nullopt;
      std::optional<Operand> Item =
          InCall && Tokens.take("(") ? parseList(")", Depth + 1) : parseOperand(Depth + 1);
      if (!Item)
        return std::nullopt;
      List.Items.push_back(std::move(*Item));
    }
    return List;
  }

  /// A name, or `generic(name)`, and what is added to it.
  std::optional<Operand> parseName() {
    StringRef Name = Tokens.take();
    if (Name == "generic" && Tokens.take("(")) {
      Name = Tokens.take();
      expect(")");
    }
    Operand Found = lookUp(Name);
    if (Tokens.peek() != "+" && Tokens.peek() != "-")
      return Found;
    const std::optional<Operand> Added = parseConstant(Tokens);
    if (!Added)
      return std::nullopt;
    Found.Value = Added->Value;
    return Found;
  }

  std::optional<Operand> parseTerm(unsigned Depth) {
    if (Tokens.take("{"))
      return parseList("}", Depth);
    if (Tokens.take("[")) {
      std::optional<Operand> Address = parseList("]", Depth);
      if (Address && Address->Items.size() == 1)
        Address = Operand(Address->Items[0]);
      if (Address)
        Address->IsAddress = true;
      return Address;
    }
    if (Lexer Ahead = Tokens; Ahead.take("!") && isName(Ahead.peek())) {
      Tokens.take();
      Operand Inverse = lookUp(Tokens.take());
      Inverse.Negated = true;
      return Inverse;
    }
    return isName(Tokens.peek()) ? parseName() : parseConstant(Tokens);
  }

  std::optional<Operand> parseOperand(unsigned Depth = 0) {
    std::optional<Operand> First = parseTerm(Depth);
    if (!First || !Tokens.take("|"))
      return First;
    return Operand{.Kind = Operand::List, .Items = {*First, lookUp(Tokens.take())}};
  }

  /// An unknown form costs only the kernels that reach it, not the whole module.
  void parseOperands(Instruction &Into) {
    const Lexer Start = Tokens;
    if (std::optional<Operand> All = parseList(";", 0, Into.is("call"))) {
      Into.Operands = std::move(All->Items);
      return;
    }
    for (Tokens = Start; !Tokens.peek().empty() && Tokens.peek() != ";";)
      Tokens.take();
    Into.Unread = StringRef(Start.peek().begin(), Tokens.peek().begin() - Start.peek().begin());
    expect(";");
  }

  void addInitialValue(Variable &Into, const Operand &Element, size_t Size) {
    if (Element.Kind == Operand::List) {
      for (const Operand &Item : Element.Items)
        addInitialValue(Into, Item, Size);
      return;
    }
    if (Element.Kind == Operand::Named)
      Into.Pointers.push_back({Into.InitialBytes.size(), Element});
    std::string Bytes(reinterpret_cast<const char *>(&Element.Value), sizeof Element.Value);
    Bytes.resize(Size);
    Into.InitialBytes += Bytes;
  }

  /// A byte of a pointer in a packed struct is written `0xFF00(name)`.
  void parseInitialValue(Variable &Into, size_t Size) {
    if (!Tokens.take("{"))
      return addInitialValue(Into, require(parseOperand()), Size);
    while (hasMore("}")) {
      const Operand Element = require(parseOperand());
      if (Tokens.take("(")) {
        const Operand Target = require(parseName());
        expect(")");
        if (Element.Value == 0xff)
          Into.Pointers.push_back({Into.InitialBytes.size(), Target});
      }
      addInitialValue(Into, Element, Size);
    }
  }

  /// Reads `.space .align 4 .b8`, and returns a variable of one element.
  Variable parseSpecifiers() {
    Variable Common{.Where = spaceNamed(Tokens.take()).value_or(Space::Generic), .Size = 1};
    bool InPointerAttribute = false;
    while (Tokens.peek().starts_with(".")) {
      const StringRef Word = Tokens.take().drop_front();
      InPointerAttribute |= Word == "ptr";
      if (const std::optional<Type> Element = typeNamed(Word))
        Common.Size *= Element->totalBits() / 8;
      else if (Word == "v2" || Word == "v4")
        Common.Size *= Word[1] - '0';
      else if (Word == "align")
        if (const int64_t Bytes = parseNumber(); !InPointerAttribute)
          Common.Alignment = Bytes;
    }
    Common.Alignment = std::max(Common.Alignment, Common.Size);
    if (!isPowerOf2_64(Common.Alignment))
      fail();
    return Common;
  }

  void parseDeclarator(const Variable &Common, std::vector<Variable> &Into) {
    Variable &Declared = Into.emplace_back(Common);
    Declared.Name = Tokens.take();
    while (Tokens.take("[")) {
      Declared.Size *= Tokens.peek() == "]" ? 0 : parseNumber();
      expect("]");
    }
    if (Tokens.take("=")) {
      parseInitialValue(Declared, Common.Size);
      Declared.Size = std::max<uint64_t>(Declared.Size, Declared.InitialBytes.size());
    }
    if (Current != 0)
      Scopes[Current].Names[Declared.Name] = {Operand::Variable,
                                              static_cast<unsigned>(Into.size() - 1)};
  }

  void parseVariables(std::vector<Variable> &Into) {
    const Variable Common = parseSpecifiers();
    while (hasMore(";"))
      parseDeclarator(Common, Into);
  }

  void parseRegisters() {
    const std::optional<Type> Held = typeNamed(Tokens.peek().substr(1));
    if (!Held)
      return fail();
    Tokens.take();
    while (hasMore(";")) {
      const StringRef Name = Tokens.take();
      if (Tokens.take("<")) {
        Scopes[Current].RangeBits[Name] = Held->totalBits();
        skipPast(">");
      } else {
        Scopes[Current].Names[Name] = addRegister(Held->totalBits());
      }
    }
  }

  void parseLabel(StringRef Name) {
    Scopes[Current].Names[Name] = {Operand::Label, static_cast<unsigned>(Building.Labels.size())};
    Label Declared{Building.Body.size()};
    if (Tokens.take(".branchtargets"))
      Declared.Targets = require(parseList(";", 0)).Items;
    else if (Tokens.take(".callprototype") || Tokens.take(".calltargets"))
      skipPast(";");
    Building.Labels.push_back(std::move(Declared));
  }

  void parseInstructionOrLabel() {
    Instruction Parsed;
    Parsed.Where = Here;
    if (Tokens.take("@"))
      Parsed.Guard = require(parseTerm(0));
    Parsed.Text = Tokens.take();
    if (Tokens.take(":"))
      return parseLabel(Parsed.Text);

    Parsed.Opcode = Parsed.Text.split('.').first;
    SmallVector<StringRef> Words;
    SplitString(Parsed.Text.drop_front(Parsed.Opcode.size()), Words, ".");
    while (Tokens.peek().starts_with("."))
      Words.push_back(Tokens.take().drop_front());
    for (const StringRef Word : Words) {
      if (const std::optional<Type> Named = typeNamed(Word))
        Parsed.Types.push_back(*Named);
      else
        Parsed.Modifiers.push_back(Word);
    }
    parseOperands(Parsed);
    Building.Body.push_back(std::move(Parsed));
  }

  void enterScope() {
    Scopes.push_back({Current});
    Current = Scopes.size() - 1;
  }

  void parseBody() {
    for (const size_t Outside = Scopes[Current].Parent; Current != Outside && Problem.empty();) {
      const StringRef Next = Tokens.peek();
      if (Tokens.take("{"))
        enterScope();
      else if (Tokens.take("}"))
        Current = Scopes[Current].Parent;
      else if (Tokens.take(".reg"))
        parseRegisters();
      else if (spaceNamed(Next))
        parseVariables(Building.Variables);
      else if (Tokens.take(".loc"))
        parseLocation();
      else if (Next == ".pragma")
        skipPast(";");
      else if (Next.empty() || Next.starts_with("."))
        fail();
      else if (!Tokens.take(";"))
        parseInstructionOrLabel();
    }
  }

  unsigned parseParameters() {
    const size_t Before = Building.Variables.size();
    if (Tokens.take("("))
      while (hasMore(")"))
        parseDeclarator(parseSpecifiers(), Building.Variables);
    return Building.Variables.size() - Before;
  }

  void parseTuning() {
    while (Tokens.peek().starts_with(".")) {
      const StringRef Directive = Tokens.take();
      if (Directive == ".pragma")
        skipPast(";");
      unsigned Product = 1;
      for (; !Tokens.peek().empty() && isDigit(Tokens.peek()[0]); Tokens.take(","))
        Product *= static_cast<unsigned>(parseNumber());
      if (Directive == ".maxntid" || Directive == ".reqntid")
        Building.MaxThreads = Product;
      Building.NeedsClusters |= Directive == ".reqnctapercluster";
    }
  }

  void resolveForwardLabel(Operand &Used) {
    if (Used.Kind != Operand::Named)
      return;
    Current = Used.Index;
    if (const Operand Found = lookUp(Used.Name); Found.Kind == Operand::Label)
      Used = Found;
  }

  void parseFunction() {
    Building = {.IsKernel = Tokens.take() == ".entry"};
    Here = {};
    Scopes.assign(1, Scope());
    enterScope();
    Building.ResultCount = parseParameters();
    Building.Name = Tokens.take();
    Building.ParameterCount = parseParameters();
    parseTuning();
    Building.HasBody = Tokens.take("{");
    if (Building.HasBody)
      parseBody();
    else
      expect(";");

    for (Instruction &Each : Building.Body)
      if (Each.is("bra", "brx") && !Each.Operands.empty())
        resolveForwardLabel(Each.Operands.back());
    for (Label &Each : Building.Labels)
      for (Operand &Target : Each.Targets)
        resolveForwardLabel(Target);
    Current = 0;
    if (Function &Known = Result.Functions[Building.Name]; !Known.HasBody)
      Known = std::move(Building);
  }

  Lexer Tokens;
  std::string Problem;
  Module Result;
  Function Building;
  Location Here;
  /// The first stands for the module.
  std::vector<Scope> Scopes{1};
  size_t Current = 0;
};

} // namespace

Expected<Module> parse(StringRef Source) { return Parser(Source).parseModule(); }

} // namespace curepl::ptx
