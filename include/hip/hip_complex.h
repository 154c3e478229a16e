// HIP's names for complex numbers.

#ifndef CUREPL_HIP_COMPLEX_H
#define CUREPL_HIP_COMPLEX_H

#include <cuComplex.h>

#define hipComplex cuComplex
#define hipFloatComplex cuFloatComplex
#define hipDoubleComplex cuDoubleComplex
#define hipComplexFloatToDouble cuComplexFloatToDouble
#define hipComplexDoubleToFloat cuComplexDoubleToFloat
#define make_hipComplex make_cuComplex
#define make_hipFloatComplex make_cuFloatComplex
#define make_hipDoubleComplex make_cuDoubleComplex
#define hipCreal cuCreal
#define hipCrealf cuCrealf
#define hipCimag cuCimag
#define hipCimagf cuCimagf
#define hipConj cuConj
#define hipConjf cuConjf
#define hipCabs cuCabs
#define hipCabsf cuCabsf
#define hipCadd cuCadd
#define hipCaddf cuCaddf
#define hipCsub cuCsub
#define hipCsubf cuCsubf
#define hipCmul cuCmul
#define hipCmulf cuCmulf
#define hipCdiv cuCdiv
#define hipCdivf cuCdivf
#define hipCfma cuCfma
#define hipCfmaf cuCfmaf

__host__ __device__ inline double hipCsqabs(hipDoubleComplex Z) { return Z.x * Z.x + Z.y * Z.y; }
__host__ __device__ inline float hipCsqabsf(hipFloatComplex Z) { return Z.x * Z.x + Z.y * Z.y; }

#endif
