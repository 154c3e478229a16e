// nvcc's __nv_atomic_* built-ins, which take a memory order and a scope. In Clang they are
// "undeclared". Each is a relaxed access between the fences that its order asks for.
#pragma once

#include <type_traits>

#include "WideAtomics.h"

#define __CUDACC_DEVICE_ATOMIC_BUILTINS__ 1

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};

enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

// Inlining turns the order and the scope into constants.
#define __CUREPL_INLINE __device__ __forceinline__
#define __CUREPL_ORDER int __order, int __scope = __NV_THREAD_SCOPE_SYSTEM
// A cluster gets the device's scope, which includes it and exists on every architecture.
#define __CUREPL_BY_SCOPE(Block, Device, System)                                                   \
  (__scope <= __NV_THREAD_SCOPE_BLOCK    ? Block                                                   \
   : __scope <= __NV_THREAD_SCOPE_DEVICE ? Device                                                  \
                                         : System)
#define __CUREPL_SCOPED(Function, ...)                                                             \
  __CUREPL_BY_SCOPE(Function##_block(__VA_ARGS__), Function(__VA_ARGS__),                          \
                    Function##_system(__VA_ARGS__))

__CUREPL_INLINE void __nv_atomic_thread_fence(__CUREPL_ORDER) {
#define __CUREPL_FENCE(Kind) ({ asm volatile("fence." Kind ";" : : : "memory"); })
#define __CUREPL_FENCES(Order)                                                                     \
  __CUREPL_BY_SCOPE(__CUREPL_FENCE(Order ".cta"), __CUREPL_FENCE(Order ".gpu"),                    \
                    __CUREPL_FENCE(Order ".sys"))
  if (__order == __NV_ATOMIC_SEQ_CST)
    __CUREPL_FENCES("sc");
  else if (__order != __NV_ATOMIC_RELAXED)
    __CUREPL_FENCES("acq_rel");
#undef __CUREPL_FENCES
#undef __CUREPL_FENCE
}

namespace __curepl_atomic {
/// Orders the access that is made during its life.
struct Fences {
  int Order, Scope;

  __CUREPL_INLINE Fences(int __order, int __scope) : Order(__order), Scope(__scope) {
    if (Order >= __NV_ATOMIC_RELEASE)
      __nv_atomic_thread_fence(Order, Scope);
  }
  __CUREPL_INLINE ~Fences() {
    if (Order != __NV_ATOMIC_RELAXED && Order != __NV_ATOMIC_RELEASE)
      __nv_atomic_thread_fence(__NV_ATOMIC_ACQUIRE, Scope);
  }
};

/// The type without `const` and `volatile`. A parameter of it takes no part in deduction.
template <class _Value> using Plain = typename std::remove_cv<_Value>::type;

template <unsigned _Bytes> struct Words {
  static_assert((_Bytes & (_Bytes - 1)) == 0 && _Bytes <= 16, "no atomic access has this size");
  using Type = __type_pack_element<__builtin_ctz(_Bytes), unsigned char, unsigned short, unsigned,
                                   unsigned long long, unsigned __int128>;
};

// The types, of the same size, for which CUDA has each kind of atomic function.
template <class _Value> using Bits = typename Words<sizeof(_Value)>::Type;
template <class _Value>
using Summand = std::conditional_t<std::is_floating_point_v<_Value>, _Value, Bits<_Value>>;
template <class _Value>
using Compared = std::enable_if_t<
    std::is_integral_v<_Value>,
    std::conditional_t<std::is_signed_v<_Value>, std::make_signed_t<Bits<_Value>>, Bits<_Value>>>;

template <class _Word>
__CUREPL_INLINE _Word compareAndSwap(_Word *__at, _Word __expected, _Word __value, int __scope) {
  if constexpr (sizeof(_Word) == 2)
    return __CUREPL_SCOPED(__usAtomicCAS, __at, __expected, __value);
  else
    return __CUREPL_SCOPED(atomicCAS, __at, __expected, __value);
}
} // namespace __curepl_atomic

#define __CUREPL_PLAIN __curepl_atomic::Plain<_Value>
#define __CUREPL_BITS __curepl_atomic::Bits<_Value>

template <class _Value>
__CUREPL_INLINE __CUREPL_PLAIN __nv_atomic_load_n(_Value *__at, __CUREPL_ORDER) {
  __curepl_atomic::Fences __fences(__order, __scope);
  __CUREPL_BITS __bits;
  if constexpr (sizeof(_Value) == 16)
    asm volatile("ld.relaxed.sys.b128 %0, [%1];" : "=q"(__bits) : "l"(__at) : "memory");
  else
    __bits = __atomic_load_n((__CUREPL_BITS *)__at, __ATOMIC_RELAXED);
  return __builtin_bit_cast(__CUREPL_PLAIN, __bits);
}

template <class _Value>
__CUREPL_INLINE void __nv_atomic_store_n(_Value *__at, __CUREPL_PLAIN __value, __CUREPL_ORDER) {
  __nv_atomic_thread_fence(__order, __scope);
  const auto __bits = __builtin_bit_cast(__CUREPL_BITS, __value);
  if constexpr (sizeof(_Value) == 16)
    asm volatile("st.relaxed.sys.b128 [%0], %1;" : : "l"(__at), "q"(__bits) : "memory");
  else
    __atomic_store_n((__CUREPL_BITS *)__at, __bits, __ATOMIC_RELAXED);
}

template <class _Value>
__CUREPL_INLINE bool __nv_atomic_compare_exchange_n(_Value *__at, __CUREPL_PLAIN *__expected,
                                                    __CUREPL_PLAIN __value, bool /*weak*/,
                                                    int __success, __CUREPL_ORDER) {
  // The stronger order serves for success and for failure.
  const bool __both = __success == __NV_ATOMIC_RELEASE && __order != __NV_ATOMIC_RELAXED;
  __curepl_atomic::Fences __fences(max(__both ? __NV_ATOMIC_ACQ_REL : __success, __order), __scope);
  const auto __wanted = __builtin_bit_cast(__CUREPL_BITS, *__expected);
  const auto __found = __curepl_atomic::compareAndSwap(
      (__CUREPL_BITS *)__at, __wanted, __builtin_bit_cast(__CUREPL_BITS, __value), __scope);
  if (__found != __wanted)
    *__expected = __builtin_bit_cast(__CUREPL_PLAIN, __found);
  return __found == __wanted;
}

#define __CUREPL_FETCH(Name, Function, Word, Operand)                                              \
  template <class _Value>                                                                          \
  __CUREPL_INLINE __CUREPL_PLAIN __nv_atomic_##Name(_Value *__at, __CUREPL_PLAIN __value,          \
                                                    __CUREPL_ORDER) {                              \
    using _Word = __curepl_atomic::Word<__CUREPL_PLAIN>;                                           \
    const _Word __word = __builtin_bit_cast(_Word, __value);                                       \
    __curepl_atomic::Fences __fences(__order, __scope);                                            \
    return __builtin_bit_cast(__CUREPL_PLAIN, __CUREPL_SCOPED(Function, (_Word *)__at, Operand));  \
  }
#define __CUREPL_UPDATE(Name, ...)                                                                 \
  __CUREPL_FETCH(fetch_##Name, __VA_ARGS__)                                                        \
  template <class _Value>                                                                          \
  __CUREPL_INLINE void __nv_atomic_##Name(_Value *__at, __CUREPL_PLAIN __value, __CUREPL_ORDER) {  \
    __nv_atomic_fetch_##Name(__at, __value, __order, __scope);                                     \
  }

__CUREPL_FETCH(exchange_n, atomicExch, Bits, __word)
__CUREPL_UPDATE(add, atomicAdd, Summand, __word)
__CUREPL_UPDATE(sub, atomicAdd, Summand, -__word)
__CUREPL_UPDATE(and, atomicAnd, Bits, __word)
__CUREPL_UPDATE(or, atomicOr, Bits, __word)
__CUREPL_UPDATE(xor, atomicXor, Bits, __word)
__CUREPL_UPDATE(min, atomicMin, Compared, __word)
__CUREPL_UPDATE(max, atomicMax, Compared, __word)

// The forms that pass their values by pointer.
template <class _Value>
__CUREPL_INLINE void __nv_atomic_load(_Value *__at, __CUREPL_PLAIN *__old, __CUREPL_ORDER) {
  *__old = __nv_atomic_load_n(__at, __order, __scope);
}
template <class _Value>
__CUREPL_INLINE void __nv_atomic_store(_Value *__at, const __CUREPL_PLAIN *__value,
                                       __CUREPL_ORDER) {
  __nv_atomic_store_n(__at, *__value, __order, __scope);
}
template <class _Value>
__CUREPL_INLINE void __nv_atomic_exchange(_Value *__at, const __CUREPL_PLAIN *__value,
                                          __CUREPL_PLAIN *__old, __CUREPL_ORDER) {
  *__old = __nv_atomic_exchange_n(__at, *__value, __order, __scope);
}
template <class _Value>
__CUREPL_INLINE bool __nv_atomic_compare_exchange(_Value *__at, __CUREPL_PLAIN *__expected,
                                                  const __CUREPL_PLAIN *__value, bool __weak,
                                                  int __success, __CUREPL_ORDER) {
  return __nv_atomic_compare_exchange_n(__at, __expected, *__value, __weak, __success, __order,
                                        __scope);
}

#undef __CUREPL_UPDATE
#undef __CUREPL_FETCH
#undef __CUREPL_BITS
#undef __CUREPL_PLAIN
#undef __CUREPL_SCOPED
#undef __CUREPL_BY_SCOPE
#undef __CUREPL_ORDER
#undef __CUREPL_INLINE
