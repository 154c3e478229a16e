// The atomic functions that HIP has and CUDA lacks. They are templates, so CUDA's overloads and
// those that a program defines for itself come first.

#ifndef CUREPL_HIP_DETAIL_ATOMICS_H
#define CUREPL_HIP_DETAIL_ATOMICS_H

#include <type_traits>

namespace curepl::hip {
template <class T> using Real = std::enable_if_t<std::is_floating_point_v<T>, T>;
template <class T> using Bits = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
/// CUDA has its 64-bit functions only for `long long`, and some only for the unsigned one.
template <class T> using Long = std::enable_if_t<std::is_integral_v<T> && sizeof(T) == 8, T>;

/// Replaces the value by what `Change` makes of it, and returns the old one.
template <class T, class Function> __device__ T update(T *Place, Function Change) {
  auto *Word = reinterpret_cast<Bits<T> *>(Place);
  for (Bits<T> Seen = *static_cast<volatile Bits<T> *>(Word);;) {
    const T Old = __builtin_bit_cast(T, Seen);
    const Bits<T> Found = atomicCAS(Word, Seen, __builtin_bit_cast(Bits<T>, T(Change(Old))));
    if (Found == Seen)
      return Old;
    Seen = Found;
  }
}
} // namespace curepl::hip

template <class T> __device__ T atomicMin(T *Place, curepl::hip::Real<T> Value) {
  return curepl::hip::update(Place, [=](T Old) { return Value < Old ? Value : Old; });
}

template <class T> __device__ T atomicMax(T *Place, curepl::hip::Real<T> Value) {
  return curepl::hip::update(Place, [=](T Old) { return Value > Old ? Value : Old; });
}

template <class T> __device__ T atomicSub(T *Place, curepl::hip::Real<T> Value) {
  return atomicAdd(Place, -Value);
}

#define CUREPL_HIP_AS_BITS(Name, Kind)                                                             \
  template <class T> __device__ T Name(T *Place, curepl::hip::Kind<T> Value) {                     \
    using Word = curepl::hip::Bits<T>;                                                             \
    return __builtin_bit_cast(                                                                     \
        T, Name(reinterpret_cast<Word *>(Place), __builtin_bit_cast(Word, Value)));                \
  }
CUREPL_HIP_AS_BITS(atomicExch, Real)
CUREPL_HIP_AS_BITS(atomicExch, Long)
CUREPL_HIP_AS_BITS(atomicAdd, Long)
CUREPL_HIP_AS_BITS(atomicAnd, Long)
CUREPL_HIP_AS_BITS(atomicOr, Long)
CUREPL_HIP_AS_BITS(atomicXor, Long)
#undef CUREPL_HIP_AS_BITS

template <class T> __device__ T atomicSub(T *Place, curepl::hip::Long<T> Value) {
  return atomicAdd(reinterpret_cast<unsigned long long *>(Place), 0ULL - Value);
}

#define CUREPL_HIP_AS_LONG_LONG(Name)                                                              \
  template <class T> __device__ T Name(T *Place, curepl::hip::Long<T> Value) {                     \
    using Word = std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>;           \
    return Name(reinterpret_cast<Word *>(Place), static_cast<Word>(Value));                        \
  }
CUREPL_HIP_AS_LONG_LONG(atomicMin)
CUREPL_HIP_AS_LONG_LONG(atomicMax)
#undef CUREPL_HIP_AS_LONG_LONG

#define CUREPL_HIP_CAS(Kind)                                                                       \
  template <class T>                                                                               \
  __device__ T atomicCAS(T *Place, curepl::hip::Kind<T> Expected, curepl::hip::Kind<T> Value) {    \
    using Word = curepl::hip::Bits<T>;                                                             \
    return __builtin_bit_cast(T, atomicCAS(reinterpret_cast<Word *>(Place),                        \
                                           __builtin_bit_cast(Word, Expected),                     \
                                           __builtin_bit_cast(Word, Value)));                      \
  }
CUREPL_HIP_CAS(Real)
CUREPL_HIP_CAS(Long)
#undef CUREPL_HIP_CAS

// These choose between instructions only on AMD's hardware.
#define safeAtomicAdd atomicAdd
#define safeAtomicMin atomicMin
#define safeAtomicMax atomicMax
#define unsafeAtomicAdd atomicAdd
#define unsafeAtomicMin atomicMin
#define unsafeAtomicMax atomicMax
#define atomicAddNoRet atomicAdd

#endif
