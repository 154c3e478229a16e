// The CUDA runtime and device library, as nvcc provides them without an #include.
#pragma once

#include <__clang_cuda_runtime_wrapper.h>

// Defines operator new for the device.
#include <new>

// Clang ignores __managed__ in CUDA mode and leaves a plain host variable.
#undef __managed__
#define __managed__ __attribute__((device, annotate("curepl.managed")))
