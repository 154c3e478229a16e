// Walks library types for the value printer. For a class of the standard library the compiler calls
// the function here that has the class's name; for any other class it tries the three `thrust`
// ones, `map` and `range`. The return type lists the types of the parts, which the executor prints
// by their index in it. It includes next to nothing, as it is part of every session's start.
#pragma once

#include <bits/stringfwd.h>

namespace __curepl {

struct Printer;
template <class...> struct Parts {};
using Size = decltype(sizeof 0);

extern "C" {
void __curepl_show(const char *shape, Size shapeSize, const volatile void *value, ...);
/// What the last __curepl_show for cling::printValue made.
const char *__curepl_shown(Size *size);
void __curepl_print_text(Printer *, const char *text);
void __curepl_print_part(Printer *, unsigned index, const volatile void *value);
void __curepl_print_string(Printer *, unsigned index, const void *characters, Size count);
/// These two take elements of the first part's type, which may be on a device.
void __curepl_print_remote(Printer *, const volatile void *first, Size count);
void __curepl_print_pointer(Printer *, const volatile void *first);
/// Starts a list's next item, or returns false if the list is being cut short.
bool __curepl_print_item(Printer *, Size position);
bool __curepl_print_is_nested(Printer *);
void __curepl_print_end(Printer *, Size count);
}

// Makes `get<I>(value)` parse as a template call before C++20, so that it finds std::get.
template <Size> void get();

template <class T> void part(Printer *out, unsigned index, const T &value) {
  __curepl_print_part(out, index, __builtin_addressof(value));
}

template <class, Size... I> struct Indices {};
template <Size N> using IndicesBelow = __make_integer_seq<Indices, Size, N>;

template <class T> Parts<typename T::value_type> basic_string(Printer *out, const T *text) {
  __curepl_print_string(out, 0, text->data(), text->size());
  return {};
}
template <class T> auto basic_string_view(Printer *out, const T *text) {
  return basic_string(out, text);
}
template <class T> Parts<> path(Printer *out, const T *where) {
  __curepl_print_text(out, where->c_str());
  return {};
}

template <class T> Parts<unsigned> source_location(Printer *out, const T *place) {
  __curepl_print_text(out, place->file_name());
  __curepl_print_text(out, ":");
  part(out, 0, place->line());
  __curepl_print_text(out, ":");
  __curepl_print_text(out, place->function_name());
  return {};
}

inline Parts<const void *> owner(Printer *out, const char *label, const volatile void *target) {
  __curepl_print_text(out, label);
  part(out, 0, target);
  return {};
}
template <class T>
auto unique_ptr(Printer *out, const T *pointer) -> decltype(owner(out, "", pointer->get())) {
  return owner(out, "std::unique_ptr -> ", pointer->get());
}
template <class T> auto shared_ptr(Printer *out, const T *pointer) {
  return owner(out, "std::shared_ptr -> ", pointer->get());
}
template <class T> auto weak_ptr(Printer *out, const T *pointer) {
  return owner(out, "std::weak_ptr -> ", pointer->lock().get());
}

template <class T> Parts<typename T::value_type> optional(Printer *out, const T *maybe) {
  if (*maybe)
    part(out, 0, **maybe);
  else
    __curepl_print_text(out, "nullopt");
  return {};
}

template <class T> Parts<typename T::value_type> complex(Printer *out, const T *number) {
  __curepl_print_text(out, "(");
  part(out, 0, number->real());
  __curepl_print_text(out, ", ");
  part(out, 0, number->imag());
  __curepl_print_text(out, ")");
  return {};
}

template <class T, Size... I> void alternative(Printer *out, const T &choice, Indices<Size, I...>) {
  ((choice.index() == I ? part(out, I, get<I>(choice)) : void()), ...);
}
template <template <class...> class Variant, class... Ts>
Parts<Ts...> variant(Printer *out, const Variant<Ts...> *choice) {
  if (choice->valueless_by_exception())
    __curepl_print_text(out, "valueless");
  alternative(out, *choice, IndicesBelow<sizeof...(Ts)>());
  return {};
}

template <class T, Size... I> void elements(Printer *out, const T &all, Indices<Size, I...>) {
  ((__curepl_print_item(out, I) ? part(out, I, get<I>(all)) : void()), ...);
  __curepl_print_end(out, sizeof...(I));
}
template <template <class...> class Tuple, class... Ts>
Parts<__remove_reference_t(Ts)...> tuple(Printer *out, const Tuple<Ts...> *all) {
  elements(out, *all, IndicesBelow<sizeof...(Ts)>());
  return {};
}
template <class T> auto pair(Printer *out, const T *both) {
  if (!__curepl_print_is_nested(out))
    return tuple(out, both);
  // Cling's form for a pair inside something else.
  __curepl_print_text(out, "{");
  part(out, 0, both->first);
  __curepl_print_text(out, " , ");
  part(out, 1, both->second);
  __curepl_print_text(out, "}");
  return decltype(tuple(out, both))();
}

template <class T, class Show> void list(Printer *out, const T &items, Show show) {
  Size count = 0;
  for (auto at = items.begin(); at != items.end() && __curepl_print_item(out, count); ++at, ++count)
    show(*at);
  __curepl_print_end(out, count);
}

template <class T>
auto map(Printer *out, const T *entries)
    -> Parts<typename T::key_type, decltype(entries->begin()->second), typename T::mapped_type> {
  list(out, *entries, [out](const auto &entry) {
    part(out, 0, entry.first);
    __curepl_print_text(out, " => ");
    part(out, 1, entry.second);
  });
  return {};
}

template <class T, class = typename T::raw_pointer>
Parts<typename T::value_type> thrustPointer(Printer *out, const T *pointer) {
  __curepl_print_pointer(out, pointer->get());
  return {};
}

template <class T, class = typename T::pointer::raw_pointer, class = typename T::allocator_type>
Parts<typename T::value_type> thrustVector(Printer *out, const T *items) {
  __curepl_print_remote(out, items->data().get(), items->size());
  return {};
}

template <class T, class = typename T::pointer::raw_pointer,
          class = decltype((&*static_cast<const T *>(nullptr)).get())>
Parts<typename T::value_type> thrustReference(Printer *out, const T *item) {
  part(out, 0, static_cast<typename T::value_type>(*item));
  return {};
}

// value_type sees through proxy references, such as a vector<bool>'s.
template <class T>
auto element(const T *items, int)
    -> decltype(static_cast<void (*)(const typename T::value_type &)>(nullptr)(*items->begin()),
                Parts<typename T::value_type>());
template <class T>
auto element(const T *items, long) -> Parts<__remove_cvref(decltype(*items->begin()))>;

template <class Element, class T>
Parts<Element> listAs(Parts<Element>, Printer *out, const T &items) {
  list(out, items, [out](const Element &item) { part(out, 0, item); });
  return {};
}
template <class T, class At = decltype(static_cast<const T *>(nullptr)->begin()),
          class = decltype(++*static_cast<At *>(nullptr) != static_cast<const T *>(nullptr)->end())>
auto range(Printer *out, const T *items) -> decltype(element(items, 0)) {
  return listAs(decltype(element(items, 0))(), out, *items);
}

/// A notebook shows a value in the forms that `mime_bundle_repr` gives for it, as in xeus-cling.
template <class T>
auto mimeBundle(Printer *out, const T *value) -> decltype(void(mime_bundle_repr(*value).dump())) {
  __curepl_print_text(out, mime_bundle_repr(*value).dump().c_str());
}

/// For `.time`: the value must be worked out, although nothing prints it.
inline void keep(const volatile void *value) { __asm__ volatile("" : : "r"(value) : "memory"); }

/// The compiler gives each instance a body that calls __curepl_show.
template <class T> void describe(const T &value);

} // namespace __curepl

namespace cling {

/// The text that the prompt would print after the type. Overload it for a class of your own.
template <class T, class String = std::string> String printValue(const T *value) {
  __curepl::describe(*value);
  __curepl::Size size = 0;
  const char *text = __curepl::__curepl_shown(&size);
  return String(text, size);
}

} // namespace cling
