// HIP's vector types are CUDA's, with the element-wise operators that they have on AMD's platform.
// These are templates, so the ones that a program defines for itself come first.

#ifndef CUREPL_HIP_VECTOR_TYPES_H
#define CUREPL_HIP_VECTOR_TYPES_H

#include <vector_functions.h>
#include <vector_types.h>

namespace curepl::hip {
/// Has members only for a vector type.
template <class Vector> struct Shape {};

#define CUREPL_HIP_SHAPE(Name, Count)                                                              \
  template <> struct Shape<Name##Count> {                                                          \
    using Vector = Name##Count;                                                                    \
    using Element = decltype(Vector::x);                                                           \
    static constexpr int Size = Count;                                                             \
  };
#define CUREPL_HIP_SHAPES(Name)                                                                    \
  CUREPL_HIP_SHAPE(Name, 1)                                                                        \
  CUREPL_HIP_SHAPE(Name, 2) CUREPL_HIP_SHAPE(Name, 3) CUREPL_HIP_SHAPE(Name, 4)
// CUDA 13 deprecates the vectors of four 64-bit elements, and HIP does not.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
CUREPL_HIP_SHAPES(char)
CUREPL_HIP_SHAPES(uchar)
CUREPL_HIP_SHAPES(short)
CUREPL_HIP_SHAPES(ushort)
CUREPL_HIP_SHAPES(int)
CUREPL_HIP_SHAPES(uint)
CUREPL_HIP_SHAPES(long)
CUREPL_HIP_SHAPES(ulong)
CUREPL_HIP_SHAPES(longlong)
CUREPL_HIP_SHAPES(ulonglong)
CUREPL_HIP_SHAPES(float)
CUREPL_HIP_SHAPES(double)
#pragma clang diagnostic pop
#undef CUREPL_HIP_SHAPES
#undef CUREPL_HIP_SHAPE

template <class V> using Vector = typename Shape<V>::Vector;
template <class V> using Element = typename Shape<V>::Element;

/// The vector of what `Combine` makes of each pair of elements.
template <class V, class Function> __host__ __device__ V zip(V A, V B, Function Combine) {
  A.x = Combine(A.x, B.x);
  if constexpr (Shape<V>::Size > 1)
    A.y = Combine(A.y, B.y);
  if constexpr (Shape<V>::Size > 2)
    A.z = Combine(A.z, B.z);
  if constexpr (Shape<V>::Size > 3)
    A.w = Combine(A.w, B.w);
  return A;
}

template <class V> __host__ __device__ V splat(Element<V> Value) {
  return zip(V{}, V{}, [=](auto, auto) { return Value; });
}
} // namespace curepl::hip

#define CUREPL_HIP_OPERATOR(Sign)                                                                  \
  template <class V> __host__ __device__ curepl::hip::Vector<V> operator Sign(V A, V B) {          \
    return curepl::hip::zip(A, B, [](auto X, auto Y) { return X Sign Y; });                        \
  }                                                                                                \
  template <class V> __host__ __device__ V operator Sign(V A, curepl::hip::Element<V> B) {         \
    return operator Sign<V>(A, curepl::hip::splat<V>(B));                                          \
  }                                                                                                \
  template <class V> __host__ __device__ V operator Sign(curepl::hip::Element<V> A, V B) {         \
    return operator Sign<V>(curepl::hip::splat<V>(A), B);                                          \
  }                                                                                                \
  template <class V> __host__ __device__ V &operator Sign## = (V & A, curepl::hip::Vector<V> B) {  \
    return A = operator Sign<V>(A, B);                                                             \
  }                                                                                                \
  template <class V> __host__ __device__ V &operator Sign## = (V & A, curepl::hip::Element<V> B) { \
    return A = operator Sign<V>(A, B);                                                             \
  }
CUREPL_HIP_OPERATOR(+)
CUREPL_HIP_OPERATOR(-)
CUREPL_HIP_OPERATOR(*)
CUREPL_HIP_OPERATOR(/)
CUREPL_HIP_OPERATOR(%)
CUREPL_HIP_OPERATOR(&)
CUREPL_HIP_OPERATOR(|)
CUREPL_HIP_OPERATOR(^)
CUREPL_HIP_OPERATOR(<<)
CUREPL_HIP_OPERATOR(>>)
#undef CUREPL_HIP_OPERATOR

template <class V> __host__ __device__ curepl::hip::Vector<V> operator-(V A) {
  return curepl::hip::zip(A, A, [](auto X, auto) { return -X; });
}

template <class V> __host__ __device__ curepl::hip::Vector<V> operator~(V A) {
  return curepl::hip::zip(A, A, [](auto X, auto) { return ~X; });
}

template <class V, class = curepl::hip::Vector<V>> __host__ __device__ bool operator==(V A, V B) {
  bool Equal = true;
  curepl::hip::zip(A, B, [&](auto X, auto Y) { return Equal &= X == Y; });
  return Equal;
}

template <class V, class = curepl::hip::Vector<V>> __host__ __device__ bool operator!=(V A, V B) {
  return !(A == B);
}

#endif
