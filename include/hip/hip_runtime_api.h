// HIP's runtime API on top of CUDA's. A name that differs only in spelling is a macro, which keeps
// CUDA's overloads and default arguments and costs nothing until it is used.

#ifndef CUREPL_HIP_RUNTIME_API_H
#define CUREPL_HIP_RUNTIME_API_H

#ifndef __HIP_PLATFORM_NVIDIA__
#define __HIP_PLATFORM_NVIDIA__ 1
#endif

#define HIP_SYMBOL(Symbol) Symbol

#include "detail/Adapters.h"
#include "detail/Devices.h"
#include "detail/Errors.h"
#include "detail/Execution.h"
#include "detail/Graphs.h"
#include "detail/Memory.h"
#include "detail/Textures.h"
#include "hip_version.h"

#endif
