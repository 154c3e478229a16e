// HIP's older name for bfloat16.

#ifndef CUREPL_HIP_BFLOAT16_H
#define CUREPL_HIP_BFLOAT16_H

#include "hip_bf16.h"

using hip_bfloat16 = __nv_bfloat16;

#endif
