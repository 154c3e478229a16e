// HIP's bfloat16 is CUDA's, and its functions have CUDA's names.

#ifndef CUREPL_HIP_BF16_H
#define CUREPL_HIP_BF16_H

#include "hip_runtime.h"

#include <cuda_bf16.h>

using __hip_bfloat16 = __nv_bfloat16;
using __hip_bfloat162 = __nv_bfloat162;
using __hip_bfloat16_raw = __nv_bfloat16_raw;
using __hip_bfloat162_raw = __nv_bfloat162_raw;

CUREPL_HIP_SHUFFLES(__nv_bfloat16)
CUREPL_HIP_SHUFFLES(__nv_bfloat162)

#endif
