#include "input/Chunker.h"

#include "llvm/ADT/StringExtras.h"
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
                           "N::f()"})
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
                           "int a,\nb;"})
    EXPECT_EQ(cut(Text), Text);
}

TEST(Chunker, WaitsOneLineForElseOrCatch) {
  EXPECT_EQ(cut("if (a) b();"), "...");
  EXPECT_EQ(cut("if (a) b();\n"), "if (a) b();");
  EXPECT_EQ(cut("if (a) b();\nelsewhere();"), "if (a) b();|elsewhere();");
  EXPECT_EQ(cut("try {}\ncatch (A) {}\ncatch (B) {}\nx"), "try {}\ncatch (A) {}\ncatch (B) {}|x");
}

TEST(Chunker, TakesAHeadWithNoBodyAsADeclaration) {
  EXPECT_EQ(cut("int f(int)\nf(1)"), "int f(int)|f(1)");
}

} // namespace
} // namespace curepl
