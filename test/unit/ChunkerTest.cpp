#include "input/Chunker.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <gtest/gtest.h>

namespace curepl {
namespace {

/// The inputs that the text is cut into, joined by `|`, with `...` for one that is still open.
std::string cut(llvm::StringRef Text) {
  Chunker Lines;
  std::vector<std::string> Inputs;
  for (const llvm::StringRef Line : llvm::split(Text, '\n'))
    for (const Chunk &Each : Lines.addLine(Line))
      Inputs.push_back(Each.Text);
  if (!Lines.isEmpty())
    Inputs.emplace_back("...");
  return llvm::join(Inputs, "|");
}

TEST(Chunker, RunsACompleteLineAtOnce) {
  for (const char *Line : {"1 + 2",
                           "i++",
                           "f(x)",
                           "n * f()",
                           "a > f()",
                           "int x(5)",
                           "std::vector<int> v(10)",
                           "std::string s(other)",
                           "int a[] = {1, 2}",
                           "struct S { int x; }",
                           "struct S s",
                           "S{}",
                           "int f() { return 1; }",
                           "is_same_v<int, int>",
                           "using namespace std",
                           "new S()",
                           "return f()",
                           "void f() = delete",
                           "auto f = [] { return 1; }",
                           "v[0]",
                           "'(' // (",
                           "\"{\"",
                           "1'000",
                           "for (;;) {}",
                           "do {} while (0);",
                           "if (a) b(); else c();",
                           "f(])",
                           "#include <a.h>",
                           "#define OPEN (",
                           "std::max<int>(a, b)",
                           "s.operator()(1)",
                           "int(x)",
                           "template <class T> struct A {}",
                           "S::S() : a{1} {}",
                           "std::cout << f()",
                           "N::f()",
                           "template <int N, If<N < 2> = 0> void f() {}",
                           "x",
                           "a*b",
                           "v.size()",
                           "std::cout",
                           "pi<int>",
                           "std::string::npos",
                           "std::string()",
                           "std::vector<int>{1}",
                           "std::vector<int>::npos",
                           "static S s",
                           "const int c = 1",
                           "auto x = pi<int>",
                           "auto p = new int",
                           "using T=int",
                           "using P = const int *",
                           "using F = void(int)",
                           "typedef struct { int q; } TT",
                           "template <class T> using V = std::vector<T>",
                           "template <class T> concept C = true;",
                           "template <class T> concept C = requires(T t) { t + 1; };",
                           "template <class T> constexpr T pi=3",
                           "template <class T> constexpr bool b = is<T>",
                           "template <class T> void f(T) = delete",
                           "template <class T> void f(T) requires (A<T>) {}",
                           "template <class T> struct D : B<T> {}",
                           "template <class T> X<T>::X() : a{1} {}",
                           "template <class T> bool operator<(T, T) {}"})
    EXPECT_EQ(cut(Line), Line);
}

TEST(Chunker, KeepsAConstructTogether) {
  for (const char *Text : {"f(1,\n2)",
                           "int a = 1 +\n2",
                           "a >\nb",
                           "int f()\n{\n}",
                           "int *f(T x)\n\n{}",
                           "Foo *f()\n// why\n{}",
                           "void f(T)\n{}",
                           "std::vector<int> f(std::vector<int> &v)\n{}",
                           "S::S(int n)\n: a{n}\n{}",
                           "S::~S()\n{}",
                           "bool operator<(S a, S b)\n{}",
                           "int S::f() const\n{}",
                           "auto f() -> int\n{}",
                           "struct S : B<int>\n{\n};",
                           "enum class E : char\n{ a };",
                           "namespace N\n{\n}",
                           "extern \"C\"\n{\n}",
                           "template <class T>\nT id(T x)\n{ return x; }",
                           "__global__ void\nk()\n{}",
                           "__global__ void __launch_bounds__(64)\nk() {}",
                           "auto f = [](int x)\n{ return x; };",
                           "for (;;)\nx++;",
                           "if (a)\nb();\nelse\nc();",
                           "if (a) {}\n// or\nelse {}",
                           "do {}\nwhile (0);",
                           "/* (\n*/ 1",
                           "R\"x(\n)\"\n)x\"",
                           "#define A \\\n1",
                           "#if A\nvoid f() {\n#else\nvoid f(int) {\n#endif\n}",
                           "int a,\nb;",
                           "using T =\nint",
                           "using T = std::map<int,\nint>",
                           "template <class T = int>\nvoid f()\n{}",
                           "template <class T> X<T> &X<T>::operator=(X o)\n{}",
                           "template <class T> concept C =\ntrue;",
                           "template <class T> concept C = requires(T t)\n{ t + 1; };",
                           "template <class T> requires requires(T t) { t + 1; }\nT rr(T t)\n{}",
                           "template <class T> T one(T t) requires requires { t + 1; }\n{}",
                           "void f(auto t) requires requires { t + 1; }\n{}",
                           "template <class T> X<T>::X() : a{1}\n{}",
                           "typedef struct { int q; }\nTT;",
                           "if (x == 0)\nx = 1;\n#if 1\nelse x = 8;\n#endif",
                           "S*\nmk(){}",
                           "std::vector<int>\nvv{1, 2};",
                           "std::string\nf()\n{}",
                           "static S\nf() {}",
                           "#define A \\\n\\\n1",
                           "/*\na\n*/"})
    EXPECT_EQ(cut(Text), Text);
}

TEST(Chunker, WaitsOneLineForElseOrCatch) {
  EXPECT_EQ(cut("if (a) b();"), "...");
  EXPECT_EQ(cut("if (a) b();\n"), "if (a) b();");
  EXPECT_EQ(cut("if (a) b();\nelsewhere();"), "if (a) b();|elsewhere();");
  EXPECT_EQ(cut("try {}\ncatch (A) {}\ncatch (B) {}\nx"), "try {}\ncatch (A) {}\ncatch (B) {}|x");
}

TEST(Chunker, WaitsForTheHandlersOfAFunction) {
  EXPECT_EQ(cut("int f() try {}\ncatch (A) {}\ncatch (...) {}\nf()"),
            "int f() try {}\ncatch (A) {}\ncatch (...) {}|f()");
}

TEST(Chunker, LeavesAnUnrelatedConditionalToTheNextInput) {
  EXPECT_EQ(cut("if (a) b();\n#if 1\n\nint c;\n#endif"), "if (a) b();|#if 1\n\nint c;\n#endif");
}

TEST(Chunker, SeesThroughMacros) {
  for (const std::string Inputs :
       {"#define FOR(i, n) for (int i = 0; i < n; i++)|FOR(i, 3)\na++;|a",
        "#define FOR(i, n) \\\nfor (;;)|#define LOOP FOR|LOOP(i,\n3)\na++;",
        "#define unless(c) if (!(c))|unless(1)\nf();|x",
        "#define TEST(n) void test_ ## n()|TEST(t)\n{\n}",
        "#define BEGIN namespace N {|#define END }|BEGIN\nint a;\nEND|BEGIN\n}|void f() {\nEND",
        "#define ELSE else|if (a) b();\nELSE c();",
        "#define EVER for (;;)|\"EVER\" // EVER|#undef EVER|EVER|x",
        "/*\n#define EVER for (;;)\n*/|EVER|x",
        "#define CHECK(x) do { x; } while (0)|CHECK(f(1, 2))|CHECK|CHECK(])|x",
        "#define NAME(x) #x|NAME(int)|#define ALL(...) __VA_ARGS__|ALL(1, 2)|ALL()",
        "#define DIV(a, b) a/b|DIV(1, *p)|x",
        "#define A B|#define B A|A|#define NOTHING|NOTHING|x"}) {
    std::string Text = Inputs;
    std::ranges::replace(Text, '|', '\n');
    EXPECT_EQ(cut(Text), Inputs);
  }
}

TEST(Chunker, StopsExpandingMacrosThatMultiply) {
  std::string Text;
  for (int Level = 0; Level < 40; ++Level)
    Text += llvm::formatv("#define M{0} M{1} + M{1}\n", Level, Level + 1);
  EXPECT_TRUE(cut(Text + "M0").ends_with("|M0"));
}

TEST(Chunker, TakesAHeadWithNoBodyAsADeclaration) {
  EXPECT_EQ(cut("int f(int)\nf(1)"), "int f(int)|f(1)");
}

} // namespace
} // namespace curepl
