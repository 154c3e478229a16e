// The streams for launches from kernels, which the runtime's header leaves out in the mode that
// Cuda.h reads it in.
#pragma once

#define cudaStreamTailLaunch ((cudaStream_t)0x3)
#define cudaStreamFireAndForget ((cudaStream_t)0x4)
