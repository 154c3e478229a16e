// HIP's vector types have CUDA's names. The operators that AMD's platform adds are not here.

#ifndef CUREPL_HIP_VECTOR_TYPES_H
#define CUREPL_HIP_VECTOR_TYPES_H

#include <vector_functions.h>
#include <vector_types.h>

#endif
