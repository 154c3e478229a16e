// What every session has included before its first input.
#pragma once

#define __CUREPL__ 1
#define __CLING__ 1
#define CLING_EXPORT

#ifdef __CUDA__
#include "Cuda.h"
#include "DeviceLaunch.h"
#endif

#include <cstdio>

#include "Capture.h"
#include "Main.h"
#include "Printing.h"
