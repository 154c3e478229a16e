// The mathematics that nvcc gives host code and Clang declares for the device only. Without it,
// `min(1, 2)` has "no matching function" in a host function, and "no definition" at
// the prompt. Each name is already taken by a device function, so the user loses none.
#pragma once

// The pairs of types that nvcc takes. Mixed signs compare as unsigned, and a NaN is passed over.
#define __CUREPL_PAIR(Result, Left, Right)                                                         \
  inline Result min(Left __a, Right __b) {                                                         \
    return (Result)__a < (Result)__b || __builtin_isnan(double(__b)) ? (Result)__a : (Result)__b;  \
  }                                                                                                \
  inline Result max(Left __a, Right __b) {                                                         \
    return (Result)__a > (Result)__b || __builtin_isnan(double(__b)) ? (Result)__a : (Result)__b;  \
  }
#define __CUREPL_PAIRS(Weak, Strong)                                                               \
  __CUREPL_PAIR(Weak, Weak, Weak)                                                                  \
  __CUREPL_PAIR(Strong, Weak, Strong)                                                              \
  __CUREPL_PAIR(Strong, Strong, Weak)                                                              \
  __CUREPL_PAIR(Strong, Strong, Strong)

namespace __curepl_math {
__CUREPL_PAIRS(int, unsigned)
__CUREPL_PAIRS(long, unsigned long)
__CUREPL_PAIRS(long long, unsigned long long)
__CUREPL_PAIRS(float, double)

inline unsigned umin(unsigned __a, unsigned __b) { return min(__a, __b); }
inline unsigned umax(unsigned __a, unsigned __b) { return max(__a, __b); }
inline long long llmin(long long __a, long long __b) { return min(__a, __b); }
inline long long llmax(long long __a, long long __b) { return max(__a, __b); }
inline unsigned long long ullmin(unsigned long long __a, unsigned long long __b) {
  return min(__a, __b);
}
inline unsigned long long ullmax(unsigned long long __a, unsigned long long __b) {
  return max(__a, __b);
}
} // namespace __curepl_math

// A variadic template loses every tie, so std::max or a `max` of the user's own is neither
// ambiguous nor a redefinition.
#define __CUREPL_FALLBACK(Name)                                                                    \
  template <class... _Types>                                                                       \
  auto Name(_Types... __values) -> decltype(__curepl_math::Name(__values...)) {                    \
    return __curepl_math::Name(__values...);                                                       \
  }

__CUREPL_FALLBACK(min)
__CUREPL_FALLBACK(max)
__CUREPL_FALLBACK(umin)
__CUREPL_FALLBACK(umax)
__CUREPL_FALLBACK(llmin)
__CUREPL_FALLBACK(llmax)
__CUREPL_FALLBACK(ullmin)
__CUREPL_FALLBACK(ullmax)

#undef __CUREPL_FALLBACK
#undef __CUREPL_PAIRS
#undef __CUREPL_PAIR

template <class = void> void sincos(float __x, float *__sine, float *__cosine) {
  sincosf(__x, __sine, __cosine);
}
