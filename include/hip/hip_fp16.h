// HIP's half precision has CUDA's names.

#ifndef CUREPL_HIP_FP16_H
#define CUREPL_HIP_FP16_H

#include "hip_runtime.h"

#include <cuda_fp16.h>

CUREPL_HIP_SHUFFLES(__half)
CUREPL_HIP_SHUFFLES(__half2)

#endif
