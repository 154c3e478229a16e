// A session built on NVRTC: for each line `NAME TEXT` it compiles the text after the header, runs
// the kernel on one block and prints the `int` that it wrote.
//   nvrtc_session HEADER THREADS [NVRTC's options]
#include <iostream>
#include <nvrtc.h>
#include <string>
#include <vector>

[[noreturn]] void fail(const std::string &Why) {
  std::cerr << Why << '\n';
  std::exit(1);
}

void check(cudaError_t Status) {
  if (Status != cudaSuccess)
    fail(cudaGetErrorString(Status));
}

std::string logOf(nvrtcProgram Program) {
  size_t Size;
  nvrtcGetProgramLogSize(Program, &Size);
  std::string Log(Size, '\0');
  nvrtcGetProgramLog(Program, Log.data());
  return Log;
}

/// Fails unless NVRTC made or used a precompiled header, as it is several times slower without.
std::string compile(const std::string &Source, const std::vector<const char *> &Options) {
  nvrtcProgram Program;
  nvrtcCreateProgram(&Program, Source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  if (nvrtcCompileProgram(Program, Options.size(), Options.data()) != NVRTC_SUCCESS)
    fail(logOf(Program));
  if (nvrtcGetPCHCreateStatus(Program) != NVRTC_SUCCESS &&
      logOf(Program).find("using precompiled header") == std::string::npos)
    fail("NVRTC has no precompiled header\n" + logOf(Program));

  size_t Size;
  nvrtcGetCUBINSize(Program, &Size);
  std::string Cubin(Size, '\0');
  nvrtcGetCUBIN(Program, Cubin.data());
  nvrtcDestroyProgram(&Program);
  return Cubin;
}

int run(const std::string &Cubin, const std::string &Name, int Threads, int *Data) {
  cudaLibrary_t Library;
  cudaKernel_t Kernel;
  check(cudaLibraryLoadData(&Library, Cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  check(cudaLibraryGetKernel(&Kernel, Library, Name.c_str()));
  void *Arguments[] = {&Data};
  check(cudaLaunchKernel(static_cast<const void *>(Kernel), 1, Threads, Arguments, 0, nullptr));
  int Result;
  check(cudaMemcpy(&Result, Data, sizeof Result, cudaMemcpyDeviceToHost));
  return Result;
}

int main(int Count, char **Arguments) {
  const std::string Include = "#include <" + std::string(Arguments[1]) + ">\n";
  const int Threads = std::stoi(Arguments[2]);

  cudaDeviceProp Device;
  check(cudaGetDeviceProperties(&Device, 0));
  const std::string Architecture = "-arch=sm_" + std::to_string(Device.major * 10 + Device.minor);
  std::vector<const char *> Options(Arguments + 3, Arguments + Count);
  Options.push_back(Architecture.c_str());

  int *Data;
  check(cudaMalloc(&Data, sizeof(int)));
  for (std::string Name, Text; std::getline(std::cin >> Name, Text);)
    std::cout << run(compile(Include + Text + '\n', Options), Name, Threads, Data) << std::endl;
}
