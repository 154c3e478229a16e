// HIP's cooperative groups have CUDA's names.

#ifndef CUREPL_HIP_COOPERATIVE_GROUPS_H
#define CUREPL_HIP_COOPERATIVE_GROUPS_H

#include <cooperative_groups.h>

#endif
