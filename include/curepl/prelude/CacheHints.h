// Loads and stores with a cache hint. In Clang __ldca, __ldlu, __stcg, __stcs and __stwb are
// "undeclared", __ldcv and __stwt have "no matching function" for `unsigned long`, and Cuda.h sets
// __ldcg and __ldcs aside. These are templates, so other overloads, as in <cuda_fp16.h>, come
// first.
#pragma once

namespace __curepl_hints {
/// Has `Type` if one instruction can move a `_Value`, which holds for each type that nvcc takes.
template <class _Value, bool = sizeof(_Value) == alignof(_Value) && sizeof(_Value) <= 16>
struct Movable {};
template <class _Value> struct Movable<_Value, true> {
  using Type = _Value;
};
} // namespace __curepl_hints

// PTX lets a register be wider than the memory it is loaded from or stored to.
#define __CUREPL_BY_SIZE(Opcode, Scalar, Vector, ...)                                              \
  switch (sizeof(_Value)) {                                                                        \
  case 1:                                                                                          \
    asm volatile(Opcode ".u8 " Scalar __VA_ARGS__ : "memory");                                     \
    break;                                                                                         \
  case 2:                                                                                          \
    asm volatile(Opcode ".u16 " Scalar __VA_ARGS__ : "memory");                                    \
    break;                                                                                         \
  case 4:                                                                                          \
    asm volatile(Opcode ".u32 " Scalar __VA_ARGS__ : "memory");                                    \
    break;                                                                                         \
  case 8:                                                                                          \
    asm volatile(Opcode ".u64 " Scalar __VA_ARGS__ : "memory");                                    \
    break;                                                                                         \
  default:                                                                                         \
    asm volatile(Opcode ".v2.u64 " Vector __VA_ARGS__ : "memory");                                 \
  }

#define __CUREPL_LOAD(Hint)                                                                        \
  template <class _Value>                                                                          \
  __device__ __forceinline__ typename __curepl_hints::Movable<_Value>::Type __ld##Hint(            \
      const _Value *__from) {                                                                      \
    unsigned long long __bits[2];                                                                  \
    __CUREPL_BY_SIZE("ld.global." #Hint, "%0, [%2];", "{%0, %1}, [%2];", : "=l"(__bits[0]),        \
                     "=l"(__bits[1]) : "l"(__from))                                                \
    _Value __value;                                                                                \
    __builtin_memcpy(&__value, __bits, sizeof(_Value));                                            \
    return __value;                                                                                \
  }

#define __CUREPL_STORE(Hint)                                                                       \
  template <class _Value>                                                                          \
  __device__ __forceinline__ void __st##Hint(                                                      \
      _Value *__to, typename __curepl_hints::Movable<_Value>::Type __value) {                      \
    unsigned long long __bits[2] = {};                                                             \
    __builtin_memcpy(__bits, &__value, sizeof(_Value));                                            \
    __CUREPL_BY_SIZE("st.global." #Hint, "[%2], %0;", "[%2], {%0, %1};", : : "l"(__bits[0]),       \
                     "l"(__bits[1]), "l"(__to))                                                    \
  }

__CUREPL_LOAD(ca)
__CUREPL_LOAD(cg)
__CUREPL_LOAD(cs)
__CUREPL_LOAD(cv)
__CUREPL_LOAD(lu)
__CUREPL_STORE(cg)
__CUREPL_STORE(cs)
__CUREPL_STORE(wb)
__CUREPL_STORE(wt)

#undef __CUREPL_STORE
#undef __CUREPL_LOAD
#undef __CUREPL_BY_SIZE
