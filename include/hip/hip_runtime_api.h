// HIP's runtime API on top of CUDA's. A name that differs only in spelling is a macro, which keeps
// CUDA's overloads and default arguments and costs nothing until it is used.

#ifndef CUREPL_HIP_RUNTIME_API_H
#define CUREPL_HIP_RUNTIME_API_H

#ifndef __HIP_PLATFORM_NVIDIA__
#define __HIP_PLATFORM_NVIDIA__ 1
#endif

// The release whose signatures these headers follow.
#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 0
#define HIP_VERSION_PATCH 0
#define HIP_VERSION (HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000 + HIP_VERSION_PATCH)

#define HIP_SYMBOL(Symbol) Symbol

#include "detail/Adapters.h"
#include "detail/Devices.h"
#include "detail/Errors.h"
#include "detail/Execution.h"
#include "detail/Graphs.h"
#include "detail/Memory.h"

#endif
