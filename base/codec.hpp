// The binary form of messages and stored records, derived from HENGE_FIELDS.
// A struct starts with its number of fields, so data written before a field was added still reads.
// A type with a form of its own has members encodeTo(out) and decodeFrom(in).
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>

#include "base/bytes.hpp"
#include "base/fields.hpp"

namespace henge::codec {

template <class T, template <class...> class Template>
concept InstanceOf = boost::mp11::mp_similar<T, Template<int, int>>::value;

template <class T>
concept Optional = requires(T value) { value.has_value(); };

template <class T>
concept Variant = requires(T value) { value.valueless_by_exception(); };

template <class T>
using Members = boost::describe::describe_members<T, boost::describe::mod_public>;

template <class Out, class T>
void write(Out& out, const T& value) {
  if constexpr (requires { value.encodeTo(out); }) {
    value.encodeTo(out);
  } else if constexpr (std::is_enum_v<T> || std::is_unsigned_v<T>) {
    out.varint(static_cast<std::uint64_t>(value));
  } else if constexpr (std::is_integral_v<T>) {
    const auto wide = static_cast<std::int64_t>(value);  // NOLINT(bugprone-signed-char-misuse): a number
    out.varint((static_cast<std::uint64_t>(wide) << 1) ^ static_cast<std::uint64_t>(wide >> 63));
  } else if constexpr (std::is_same_v<T, double>) {
    out.fixed(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    out.sized(value);
  } else if constexpr (std::is_same_v<T, Blob>) {
    out.sized(value.bytes());
  } else if constexpr (InstanceOf<T, Id>) {
    write(out, value.value);
  } else if constexpr (requires { value.time_since_epoch(); }) {
    write(out, value.time_since_epoch());
  } else if constexpr (requires { typename T::period; }) {
    write(out, value.count());
  } else if constexpr (Optional<T>) {
    write(out, value.has_value());
    if (value) {
      write(out, *value);
    }
  } else if constexpr (Variant<T>) {
    out.varint(value.index());
    std::visit([&](const auto& alternative) { write(out, alternative); }, value);
  } else if constexpr (InstanceOf<T, std::pair>) {
    write(out, value.first);
    write(out, value.second);
  } else if constexpr (requires { value.begin(); }) {
    out.varint(value.size());
    for (const auto& item : value) {
      write(out, item);
    }
  } else if constexpr (!std::is_same_v<T, std::monostate>) {
    out.varint(boost::mp11::mp_size<Members<T>>::value);
    boost::mp11::mp_for_each<Members<T>>([&](auto member) { write(out, value.*member.pointer); });
  }
}

template <class T, class In>
T read(In& in);

template <class T, class In>
T readVariant(In& in) {
  const auto index = in.varint();
  if (index >= std::variant_size_v<T>) {
    fail(ErrorKind::Corrupt, "The data was written by a newer version of Henge");
  }
  return boost::mp11::mp_with_index<std::variant_size_v<T>>(index, [&](auto known) {
    return T(std::in_place_index<known>, read<std::variant_alternative_t<known, T>>(in));
  });
}

template <class T, class In>
T readContainer(In& in) {
  T items;
  for (auto left = in.varint(); left > 0; --left) {
    if constexpr (requires { typename T::mapped_type; }) {
      items.insert(items.end(), read<std::pair<typename T::key_type, typename T::mapped_type>>(in));
    } else {
      items.insert(items.end(), read<typename T::value_type>(in));
    }
  }
  return items;
}

template <class T, class In>
T readStruct(In& in) {
  auto left = in.varint();
  if (left > boost::mp11::mp_size<Members<T>>::value) {
    fail(ErrorKind::Corrupt, "The data was written by a newer version of Henge");
  }
  T value{};
  boost::mp11::mp_for_each<Members<T>>([&](auto member) {
    if (left > 0) {
      --left;
      value.*member.pointer = read<std::remove_cvref_t<decltype(value.*member.pointer)>>(in);
    }
  });
  return value;
}

template <class T, class In>
T read(In& in) {
  if constexpr (requires { T::decodeFrom(in); }) {
    return T::decodeFrom(in);
  } else if constexpr (std::is_enum_v<T> || std::is_unsigned_v<T>) {
    return static_cast<T>(in.varint());
  } else if constexpr (std::is_integral_v<T>) {
    const auto zigzag = in.varint();
    return static_cast<T>((zigzag >> 1) ^ (0 - (zigzag & 1)));
  } else if constexpr (std::is_same_v<T, double>) {
    return in.template fixed<double>();
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, Blob>) {
    return T(std::string(in.sized()));
  } else if constexpr (InstanceOf<T, Id>) {
    return T{read<decltype(T::value)>(in)};
  } else if constexpr (requires { typename T::clock; }) {
    return T(read<typename T::duration>(in));
  } else if constexpr (requires { typename T::period; }) {
    return T(read<typename T::rep>(in));
  } else if constexpr (Optional<T>) {
    return read<bool>(in) ? T(read<typename T::value_type>(in)) : T();
  } else if constexpr (Variant<T>) {
    return readVariant<T>(in);
  } else if constexpr (InstanceOf<T, std::pair>) {
    return T{read<typename T::first_type>(in), read<typename T::second_type>(in)};
  } else if constexpr (requires { typename T::iterator; }) {
    return readContainer<T>(in);
  } else if constexpr (std::is_same_v<T, std::monostate>) {
    return {};
  } else {
    return readStruct<T>(in);
  }
}

template <class T>
std::string encode(const T& value) {
  ByteWriter out;
  write(out, value);
  return out.take();
}

template <class T>
T decode(std::string_view bytes) {
  ByteReader in(bytes);
  return read<T>(in);
}

}  // namespace henge::codec
