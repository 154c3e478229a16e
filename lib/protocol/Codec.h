// Turns messages into bytes and back. Both ends are the same binary, so the format has no version.
// A struct takes part by listing its members in fields().
#pragma once

#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

namespace curepl {

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept Record = requires(T Value) { Value.fields(); };

class Encoder {
public:
  explicit Encoder(std::string &Out) : Out(Out) {}

  template <Scalar T> void write(T Value) {
    Out.append(reinterpret_cast<const char *>(&Value), sizeof Value);
  }
  void write(const std::string &Text) {
    write(Text.size());
    Out += Text;
  }
  template <class T> void write(const std::vector<T> &Items) {
    write(Items.size());
    for (const T &Item : Items)
      write(Item);
  }
  template <class... Ts> void write(const std::variant<Ts...> &Choice) {
    write(Choice.index());
    std::visit([this](const auto &Value) { this->write(Value); }, Choice);
  }
  template <Record T> void write(const T &Value) {
    std::apply([&](const auto &...Field) { (this->write(Field), ...); },
               const_cast<T &>(Value).fields());
  }

private:
  std::string &Out;
};

/// Each read returns false if the bytes run out or make no sense.
class Decoder {
public:
  explicit Decoder(llvm::StringRef In) : In(In) {}

  template <Scalar T> bool read(T &Value) {
    if (In.size() < sizeof Value)
      return false;
    std::memcpy(&Value, In.data(), sizeof Value);
    In = In.drop_front(sizeof Value);
    return true;
  }
  bool read(bool &Value) {
    uint8_t Byte = 0;
    const bool IsValid = read(Byte) && Byte <= 1;
    Value = Byte == 1;
    return IsValid;
  }
  bool read(std::string &Text) {
    size_t Size = 0;
    if (!read(Size) || Size > In.size())
      return false;
    Text = In.take_front(Size);
    In = In.drop_front(Size);
    return true;
  }
  template <class T> bool read(std::vector<T> &Items) {
    size_t Size = 0;
    if (!read(Size))
      return false;
    while (Items.size() < Size)
      if (!read(Items.emplace_back()))
        return false;
    return true;
  }
  template <class... Ts> bool read(std::variant<Ts...> &Choice) {
    size_t Index = 0;
    size_t Candidate = 0;
    return read(Index) && ((Candidate++ == Index && read(Choice.template emplace<Ts>())) || ...);
  }
  template <Record T> bool read(T &Value) {
    return std::apply([&](auto &...Field) { return (this->read(Field) && ...); }, Value.fields());
  }

  bool atEnd() const { return In.empty(); }

private:
  llvm::StringRef In;
};

template <class T> std::string encode(const T &Value) {
  std::string Bytes;
  Encoder(Bytes).write(Value);
  return Bytes;
}

template <class T> std::optional<T> decode(llvm::StringRef Bytes) {
  T Value{};
  Decoder In(Bytes);
  if (!In.read(Value) || !In.atEnd())
    return std::nullopt;
  return Value;
}

} // namespace curepl
