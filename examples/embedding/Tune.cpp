// Embeds a session, and tries each of its arguments as the formula of a kernel:
//   tune 'x * x' 'x / 2'
#include <curepl/Session.h>
#include <iostream>

namespace {

class Printer final : public curepl::Listener {
  void print(Stream, std::string_view Text) override { std::cerr << Text; }
  void fail(std::string_view Summary, std::string_view) override {
    std::cout << "failed: " << Summary << '\n';
  }
  void show(const Value &Shown) override { std::cout << Shown.Text << '\n'; }
};

} // namespace

int main(int Count, char **Arguments) {
  Printer Out;
  curepl::Options Chosen;
  Chosen.Receiver = &Out;
  const auto Session = curepl::Session::start(Chosen);
  if (!Session)
    return 1;
  Session->runCell(R"(
    __managed__ int values[4];
    __device__ int formula(int x);
    __global__ void apply() { values[threadIdx.x] = formula(threadIdx.x); })");
  for (int Index = 1; Index < Count; ++Index)
    Session->runCell("__device__ int formula(int x) { return " + std::string(Arguments[Index]) +
                     "; } apply<<<1, 4>>>(); values");
  return Session->finish(/*CountFailures=*/false);
}
