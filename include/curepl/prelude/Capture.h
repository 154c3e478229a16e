// Lets `[=]` at top level copy an array. Such a lambda is given an init-capture for each variable
// that it uses, and an init-capture of a bare array would only copy a pointer.
#pragma once

template <class T, decltype(sizeof 0) N> struct __curepl_array {
  T __items[N];

  using _Array = T[N];
  constexpr operator _Array &() { return __items; }
  constexpr operator const _Array &() const { return __items; }
  constexpr const T *begin() const { return __items; }
  constexpr const T *end() const { return __items + N; }
};

template <class T, decltype(sizeof 0) N> __curepl_array<T, N> __curepl_copy(T (&__array)[N]) {
  return reinterpret_cast<const __curepl_array<T, N> &>(__array);
}
