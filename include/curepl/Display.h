// Pictures of host or device memory, for code that runs in curepl. A notebook shows them; elsewhere
// each is written to a new file. See docs/pictures.md.
//
// This header only describes the data. The executor reads and draws it, so little is compiled here.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <type_traits>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): named elsewhere.
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace curepl {

/// A C string, a std::string or a std::string_view.
struct Label {
  Label(const char *Text = "") : Start(Text), Size(Text ? __builtin_strlen(Text) : 0) {}
  template <class T, class = typename T::traits_type>
  Label(const T &Text) : Start(Text.data()), Size(Text.size()) {}

  const char *Start;
  std::size_t Size;
};

struct Style {
  Label Title{};
  Label XLabel{};
  Label YLabel{};
  bool LogX = false;
  bool LogY = false;
  /// For a histogram; zero to have it chosen.
  int Bins = 0;
};

namespace detail {

struct Element {
  enum class Form : unsigned char { None, Signed, Unsigned, Floating, BFloat, Text };
  Form Kind = Form::None;
  /// Of one channel, in bytes.
  unsigned Size = 0;
  unsigned Channels = 1;
};

template <class T> T &lvalue();
template <class T> using Plain = std::remove_cv_t<std::remove_reference_t<T>>;
template <template <class> class Use, class T, class = void> constexpr bool Has = false;
template <template <class> class Use, class T>
constexpr bool Has<Use, T, std::void_t<Use<T>>> = true;
template <class T, class... Choices> constexpr bool IsOneOf = (std::is_same_v<T, Choices> || ...);

template <class T> using ChannelZ = decltype(T::z);
template <class T> using ChannelB = decltype(T::b);
template <class T> using Data = decltype(lvalue<const T>().data());
template <class T> using Iterator = decltype(lvalue<const T>().begin());
template <class T> using ValueType = typename T::value_type;
template <class T> using Bundle = decltype(mime_bundle_repr(lvalue<const T>()).dump());

template <class T> constexpr Element elementOf();

template <class T, class Channel> constexpr Element pixelOf() {
  constexpr unsigned Channels = sizeof(T) / sizeof(Channel);
  if constexpr (!std::is_trivially_copyable_v<T> || Channels < 3 || Channels > 4)
    return {};
  else
    return {elementOf<Channel>().Kind, sizeof(Channel), Channels};
}

template <class T> constexpr Element elementOf() {
  using Form = Element::Form;
  if constexpr (IsOneOf<T, __nv_bfloat16, __bf16>)
    return {Form::BFloat, 2};
  else if constexpr (IsOneOf<T, __half, _Float16, float, double, long double>)
    return {Form::Floating, sizeof(T)};
  else if constexpr (std::is_integral_v<T> || IsOneOf<T, __int128_t, __uint128_t>)
    return {T(-1) < T(0) ? Form::Signed : Form::Unsigned, sizeof(T)};
  else if constexpr (std::is_enum_v<T>)
    return elementOf<std::underlying_type_t<T>>();
  else if constexpr (std::is_convertible_v<const T &, Label>)
    return {Form::Text, sizeof(Label)};
  else if constexpr (Has<ChannelZ, T>)
    return pixelOf<T, ChannelZ<T>>();
  else if constexpr (Has<ChannelB, T>)
    return pixelOf<T, ChannelB<T>>();
  else
    return {};
}
template <class T> constexpr bool IsElement = elementOf<T>().Kind != Element::Form::None;
template <class T> constexpr bool IsText = elementOf<T>().Kind == Element::Form::Text;

/// Sees through a thrust::device_ptr or a smart pointer.
template <class T> T *rawPointer(T *Pointer) { return Pointer; }
template <class T> auto rawPointer(const T &Pointer) -> decltype(&*Pointer.get()) {
  return Pointer.get();
}
template <class T> using Pointee = Plain<decltype(*rawPointer(lvalue<const T>()))>;

template <class T, std::size_t Count> T itemOf(const T (&)[Count]);
template <class T, class = Iterator<T>, class = decltype(lvalue<const T>().size())>
ValueType<T> itemOf(const T &);
template <class T> using Item = Plain<decltype(itemOf(lvalue<const T>()))>;

template <class T> std::size_t sizeOf(const T &Items) {
  if constexpr (std::is_array_v<T>)
    return std::extent_v<T>;
  else
    return Items.size();
}

/// Copies elements to `Into`, and returns the place after them.
template <class T> void *append(const T &Items, void *Into) {
  using Stored = std::conditional_t<IsText<Item<T>>, Label, Item<T>>;
  char *Next = static_cast<char *>(Into);
  for (const Stored Each : Items)
    Next = static_cast<char *>(__builtin_memcpy(Next, &Each, sizeof Each)) + sizeof Each;
  return Next;
}

/// Elements of one type, which are not copied and so must outlive it.
struct View {
  const volatile void *Start = nullptr;
  std::size_t Count = 0;
  Element Type;
  /// Not zero if the elements are in rows of this length.
  std::size_t Width = 0;
  /// Set if `Start` is a container whose elements must first be copied side by side. Returns false
  /// if its rows differ in length.
  bool (*Gather)(const View &Self, void *Into) = nullptr;

  template <class T> const T &container() const {
    return *static_cast<const T *>(const_cast<const void *>(Start));
  }
};

template <class T> View viewOfRows(const T &Rows) {
  using Row = Item<T>;
  static_assert(IsElement<Item<Row>>, "a picture needs numbers, pixels or strings");
  std::size_t Width = 0;
  for (const Row &First : Rows) {
    Width = sizeOf(First);
    break;
  }
  return {&Rows, sizeOf(Rows) * Width, elementOf<Item<Row>>(), Width,
          [](const View &Self, void *Into) {
            for (const Row &Each : Self.container<T>()) {
              if (sizeOf(Each) != Self.Width)
                return false;
              Into = append(Each, Into);
            }
            return true;
          }};
}

template <class T> View viewOf(const T &Items) {
  constexpr Element Type = elementOf<Item<T>>();
  if constexpr (!IsElement<Item<T>>)
    return viewOfRows(Items);
  else if constexpr (!IsText<Item<T>> && std::is_array_v<T>)
    return {Items, sizeOf(Items), Type};
  else if constexpr (!IsText<Item<T>> && Has<Data, T>)
    return {rawPointer(Items.data()), sizeOf(Items), Type};
  else
    return {&Items, sizeOf(Items), Type, 0, [](const View &Self, void *Into) {
              append(Self.container<T>(), Into);
              return true;
            }};
}

/// Items in braces or in a container.
template <class T> struct List {
  List() = default;
  List(const std::initializer_list<T> &Items) : Start(Items.begin()), Count(Items.size()) {}
  template <class Items, class = std::enable_if_t<std::is_same_v<Data<Items>, const T *>>>
  List(const Items &All) : Start(All.data()), Count(All.size()) {}

  const T *Start = nullptr;
  std::size_t Count = 0;
};

} // namespace detail

/// Numbers or pixels, on the host or the device: an array, a container, either of these with rows,
/// `{pointer, count}`, or numbers in braces. It refers to them and copies nothing.
struct Values : detail::View {
  template <class T, class Item = detail::Item<T>,
            class = std::enable_if_t<!detail::IsText<T> &&
                                     (detail::IsElement<Item> || detail::Has<detail::Item, Item>)>>
  Values(const T &Items) : View(detail::viewOf(Items)) {}

  template <class T, std::size_t Height, std::size_t Length,
            class = std::enable_if_t<detail::IsElement<detail::Plain<T>>>>
  Values(const T (&Rows)[Height][Length])
      : View{Rows, Height * Length, detail::elementOf<detail::Plain<T>>(), Length} {}

  template <class Pointer, class T = detail::Pointee<Pointer>,
            class = std::enable_if_t<detail::IsElement<T> && !detail::IsText<T>>>
  Values(const Pointer &First, std::size_t Length)
      : View{detail::rawPointer(First), Length, detail::elementOf<T>()} {}

  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  Values(const std::initializer_list<T> &Numbers) : Values(Numbers.begin(), Numbers.size()) {}
};

/// A named line or set of points, with or without x values of its own.
struct Series {
  Series(Label Name, const Values &Y) : Name(Name), Y(Y) {}
  Series(Label Name, const Values &X, const Values &Y) : Name(Name), X(X), Y(Y) {}

  Label Name;
  detail::View X;
  detail::View Y;
};

/// A named column of numbers or strings.
struct Column {
  Column(Label Name, const Values &Cells) : Name(Name), Cells(Cells) {}
  Column(Label Name, const std::initializer_list<Label> &Cells)
      : Name(Name), Cells(detail::viewOf(Cells)) {}

  Label Name;
  detail::View Cells;
};

namespace detail {

struct Request {
  enum class Kind : unsigned char { Plot, Scatter, Histogram, Image, HeatMap, Table, Value };
  Kind Wanted;
  Style Look;
  /// For a plot, the x values of each series that has none.
  View Data;
  List<Series> Lines;
  List<Column> Columns;
  /// The size that was given for `Data`, if any.
  bool HasSize = false;
  std::ptrdiff_t Width = 0;
  std::ptrdiff_t Height = 0;
  /// A value's plain form, and its other forms as JSON.
  Label Text;
  Label Forms;
};
using Kind = Request::Kind;

// These return what is wrong, or null. A call of its own throws, as an interrupt during one of them
// leaves a stack that no exception can pass.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char *__curepl_display(const Request *);
/// Waits for the device if it can write the value, and turns a device variable into a copy.
extern "C" const char *__curepl_display_fetch(const void **Value, std::size_t Size);
/// Throws std::runtime_error.
extern "C" void __curepl_display_failed(const char *Problem);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

inline void check(const char *Problem) {
  if (Problem)
    __curepl_display_failed(Problem);
}

inline void submit(const Request &Picture) { check(__curepl_display(&Picture)); }

template <class T>
void submitGrid(Kind Wanted, const T &Cells, std::ptrdiff_t Width, std::ptrdiff_t Height,
                const Style &Look) {
  Request Picture{Wanted, Look, {}, {}, {}, true, Width, Height};
  if constexpr (std::is_convertible_v<const T &, Values>)
    Picture.Data = Values(Cells);
  else
    Picture.Data = Values(Cells, static_cast<std::size_t>(Width) * Height);
  submit(Picture);
}

} // namespace detail

/// Joins the points with lines. Without x values, they are 0, 1, 2 and so on.
inline void plot(detail::List<Series> Lines, const Style &Look = {}) {
  detail::submit({detail::Kind::Plot, Look, {}, Lines});
}
inline void plot(const Values &X, detail::List<Series> Lines, const Style &Look = {}) {
  detail::submit({detail::Kind::Plot, Look, X, Lines});
}
inline void plot(const Values &Y, const Style &Look = {}) { plot({Series("", Y)}, Look); }
inline void plot(const Values &X, const Values &Y, const Style &Look = {}) {
  plot({Series("", X, Y)}, Look);
}
template <class T> void plot(const T *Y, std::size_t Count, const Style &Look = {}) {
  plot(Values(Y, Count), Look);
}
template <class T, class U>
void plot(const T *X, const U *Y, std::size_t Count, const Style &Look = {}) {
  plot(Values(X, Count), Values(Y, Count), Look);
}

/// Draws a dot for each point.
inline void scatter(detail::List<Series> Sets, const Style &Look = {}) {
  detail::submit({detail::Kind::Scatter, Look, {}, Sets});
}
inline void scatter(const Values &X, detail::List<Series> Sets, const Style &Look = {}) {
  detail::submit({detail::Kind::Scatter, Look, X, Sets});
}
inline void scatter(const Values &Y, const Style &Look = {}) { scatter({Series("", Y)}, Look); }
inline void scatter(const Values &X, const Values &Y, const Style &Look = {}) {
  scatter({Series("", X, Y)}, Look);
}
template <class T> void scatter(const T *Y, std::size_t Count, const Style &Look = {}) {
  scatter(Values(Y, Count), Look);
}
template <class T, class U>
void scatter(const T *X, const U *Y, std::size_t Count, const Style &Look = {}) {
  scatter(Values(X, Count), Values(Y, Count), Look);
}

/// Counts the numbers in bins of equal width.
inline void histogram(const Values &Numbers, const Style &Look = {}) {
  detail::submit({detail::Kind::Histogram, Look, Numbers});
}
template <class T> void histogram(const T *Numbers, std::size_t Count, const Style &Look = {}) {
  histogram(Values(Numbers, Count), Look);
}

/// Shows pixels in colour and numbers in grey, with the first row at the top.
inline void image(const Values &Rows, const Style &Look = {}) {
  detail::submit({detail::Kind::Image, Look, Rows});
}
template <class T = Values>
void image(const T &Pixels, std::ptrdiff_t Width, std::ptrdiff_t Height, const Style &Look = {}) {
  detail::submitGrid(detail::Kind::Image, Pixels, Width, Height, Look);
}

/// Shows numbers as colours, with axes and a scale.
inline void heatmap(const Values &Rows, const Style &Look = {}) {
  detail::submit({detail::Kind::HeatMap, Look, Rows});
}
template <class T = Values>
void heatmap(const T &Cells, std::ptrdiff_t Width, std::ptrdiff_t Height, const Style &Look = {}) {
  detail::submitGrid(detail::Kind::HeatMap, Cells, Width, Height, Look);
}

/// Lists named columns, or the rows of a 2-D array.
inline void table(detail::List<Column> Columns, const Style &Look = {}) {
  detail::submit({detail::Kind::Table, Look, {}, {}, Columns});
}
inline void table(const Values &Rows, const Style &Look = {}) {
  detail::submit({detail::Kind::Table, Look, Rows});
}
template <class T = Values>
void table(const T &Cells, std::ptrdiff_t Width, std::ptrdiff_t Height, const Style &Look = {}) {
  detail::submitGrid(detail::Kind::Table, Cells, Width, Height, Look);
}

#ifdef __CUREPL__
/// Shows a value in the forms that `mime_bundle_repr(value)` gives, or else as the prompt would.
template <class T> void display(const T &Given) {
  const void *Readable = __builtin_addressof(Given);
  detail::check(detail::__curepl_display_fetch(&Readable, sizeof Given));
  const T &Value = *static_cast<const T *>(Readable);
  const auto Submit = [&](Label Forms) {
    detail::Request Picture{detail::Kind::Value};
    __curepl::describe(Value);
    Picture.Text.Start = __curepl::__curepl_shown(&Picture.Text.Size);
    Picture.Forms = Forms;
    detail::submit(Picture);
  };
  if constexpr (detail::Has<detail::Bundle, T>)
    Submit(mime_bundle_repr(Value).dump());
  else
    Submit("{}");
}
#endif

} // namespace curepl
