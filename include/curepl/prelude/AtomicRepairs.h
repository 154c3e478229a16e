// Replaces built-ins that Clang's atomic functions use, so it comes before Clang's headers. Their
// atomicCAS waits at a system-wide fence, which nvcc's does not, and their `_block` and `_system`
// minimum and maximum compare unsigned numbers as signed.
#pragma once

#define __CUREPL_CAS(Type, Suffix, Register)                                                       \
  __attribute__((device, always_inline)) inline Type cas(Type *__at, Type __expected,              \
                                                         Type __value) {                           \
    asm volatile("atom.cas" Suffix " %0, [%1], %2, %3;"                                            \
                 : "=" Register(__value)                                                           \
                 : "l"(__at), Register(__expected), Register(__value)                              \
                 : "memory");                                                                      \
    return __value;                                                                                \
  }

#define __CUREPL_ATOM(Name, Type, Suffix, Register)                                                \
  __attribute__((device, always_inline)) inline Type Name(Type *__at, Type __value) {              \
    asm volatile("atom" Suffix " %0, [%1], %2;"                                                    \
                 : "=" Register(__value)                                                           \
                 : "l"(__at), Register(__value)                                                    \
                 : "memory");                                                                      \
    return __value;                                                                                \
  }
#define __CUREPL_UNSIGNED(Scope, Operation)                                                        \
  __CUREPL_ATOM(Scope##_##Operation, unsigned, "." #Scope "." #Operation ".u32", "r")              \
  __CUREPL_ATOM(Scope##_##Operation, unsigned long long, "." #Scope "." #Operation ".u64", "l")

namespace __curepl_atomic {
__CUREPL_CAS(unsigned short, ".b16", "h")
__CUREPL_CAS(int, ".b32", "r")
__CUREPL_CAS(long long, ".b64", "l")
__CUREPL_UNSIGNED(cta, min)
__CUREPL_UNSIGNED(cta, max)
__CUREPL_UNSIGNED(sys, min)
__CUREPL_UNSIGNED(sys, max)
} // namespace __curepl_atomic

#undef __CUREPL_UNSIGNED
#undef __CUREPL_ATOM
#undef __CUREPL_CAS

#define __nvvm_atom_cas_gen_us __curepl_atomic::cas
#define __nvvm_atom_cas_gen_i __curepl_atomic::cas
#define __nvvm_atom_cas_gen_ll __curepl_atomic::cas
#define __nvvm_atom_cta_min_gen_ui __curepl_atomic::cta_min
#define __nvvm_atom_cta_min_gen_ull __curepl_atomic::cta_min
#define __nvvm_atom_cta_max_gen_ui __curepl_atomic::cta_max
#define __nvvm_atom_cta_max_gen_ull __curepl_atomic::cta_max
#define __nvvm_atom_sys_min_gen_ui __curepl_atomic::sys_min
#define __nvvm_atom_sys_min_gen_ull __curepl_atomic::sys_min
#define __nvvm_atom_sys_max_gen_ui __curepl_atomic::sys_max
#define __nvvm_atom_sys_max_gen_ull __curepl_atomic::sys_max
