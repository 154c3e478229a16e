// A driver for CUDA_VERSION that has the first GPU_COUNT of two GPUs.
#include <cstdio>
#include <cstdlib>

static int setting(const char *Name) {
  return static_cast<int>(std::strtol(std::getenv(Name), nullptr, 10));
}

extern "C" {
int cuDriverGetVersion(int *Version) {
  *Version = setting("CUDA_VERSION");
  return 0;
}
int cuInit(unsigned) { return setting("GPU_COUNT") > 0 ? 0 : 100; }
int cuGetErrorString(int Status, const char **Text) {
  *Text = Status == 100 ? "no device is detected" : "another error";
  return 0;
}
int cuDeviceGetCount(int *Count) {
  *Count = setting("GPU_COUNT");
  return 0;
}
int cuDeviceGet(int *Device, int Index) {
  *Device = Index;
  return 0;
}
int cuDeviceGetName(char *Name, int Size, int Device) {
  std::snprintf(Name, Size, "%s", Device == 0 ? "New GPU" : "Old GPU");
  return 0;
}
int cuDeviceGetAttribute(int *Value, int Attribute, int Device) {
  const int Architecture = Device == 0 ? 89 : 61;
  constexpr int Major = 75;
  *Value = Attribute == Major ? Architecture / 10 : Architecture % 10;
  return 0;
}
}
