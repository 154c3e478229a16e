// atomicCAS and atomicExch on 16 bytes, for sm_90 and later. Clang has "no matching function".
#pragma once

namespace __curepl_atomic {
/// Has `Type` for the types that nvcc takes.
template <class _Value,
          bool = sizeof(_Value) == 16 && alignof(_Value) >= 16 && __is_trivially_copyable(_Value)>
struct Wide {};
template <class _Value> struct Wide<_Value, true> {
  using Type = _Value;
};
} // namespace __curepl_atomic

#define __CUREPL_WIDE(Suffix, Scope)                                                               \
  template <class _Value>                                                                          \
  __device__ __forceinline__ typename __curepl_atomic::Wide<_Value>::Type atomicCAS##Suffix(       \
      _Value *__at, _Value __expected, _Value __value) {                                           \
    unsigned __int128 __old;                                                                       \
    asm volatile("atom" Scope ".cas.b128 %0, [%1], %2, %3;"                                        \
                 : "=q"(__old)                                                                     \
                 : "l"(__at), "q"(__builtin_bit_cast(unsigned __int128, __expected)),              \
                   "q"(__builtin_bit_cast(unsigned __int128, __value))                             \
                 : "memory");                                                                      \
    return __builtin_bit_cast(_Value, __old);                                                      \
  }                                                                                                \
  template <class _Value>                                                                          \
  __device__ __forceinline__ typename __curepl_atomic::Wide<_Value>::Type atomicExch##Suffix(      \
      _Value *__at, _Value __value) {                                                              \
    unsigned __int128 __old;                                                                       \
    asm volatile("atom" Scope ".exch.b128 %0, [%1], %2;"                                           \
                 : "=q"(__old)                                                                     \
                 : "l"(__at), "q"(__builtin_bit_cast(unsigned __int128, __value))                  \
                 : "memory");                                                                      \
    return __builtin_bit_cast(_Value, __old);                                                      \
  }

__CUREPL_WIDE(, "")
__CUREPL_WIDE(_block, ".cta")
__CUREPL_WIDE(_system, ".sys")

#undef __CUREPL_WIDE
