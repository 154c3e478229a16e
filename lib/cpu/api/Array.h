// CUDA arrays. Their texels lie in plain rows with no padding.
#pragma once

#include "cpu/api/EntryPoints.h"
#include "cpu/run/Texture.h"

namespace curepl::cpu {

struct Array {
  /// As it was asked for.
  cudaChannelFormatDesc Channels;
  cudaExtent Extent;
  unsigned Flags;

  TexelFormat Format;
  Image Texels;
  std::shared_ptr<char> Memory;
};

struct MipmappedArray {
  std::vector<cudaArray_t> Levels;
};

cudaError_t readFormat(const cudaChannelFormatDesc &Given, TexelFormat &Into);

/// Puts the memory of the copy's arrays in their place, and makes its sizes bytes.
cudaError_t resolveArrays(cudaMemcpy3DParms &Copy);

} // namespace curepl::cpu
