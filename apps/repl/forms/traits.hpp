// Sorts the types that messages are made of, and names them.
#pragma once

#include <array>

#include "messages/protocol.hpp"
#include "messages/type_names.hpp"

namespace henge::repl {

template <class T>
concept AnId = codec::InstanceOf<T, Id>;

template <class T>
concept APair = codec::InstanceOf<T, std::pair>;

template <class T>
concept ARef = requires(T value) { value.address.get(); };

template <class T>
concept ADuration = requires { typename T::period; } && !requires { typename T::clock; };

template <class T>
concept ATextKey =
    std::same_as<std::remove_const_t<T>, std::string> || std::same_as<decltype(T::value), std::string>;

template <class T>
concept AList = requires { typename T::iterator; } && !std::same_as<T, std::string>;

/// A map, or a list of pairs, that can be a JSON object.
template <class T>
concept ATextMap = AList<T> && ATextKey<typename T::value_type::first_type>;

template <class T>
concept AStruct = boost::describe::has_describe_members<T>::value;

template <class T>
struct WritableItem : std::type_identity<T> {};

template <class Key, class Mapped>
struct WritableItem<std::pair<const Key, Mapped>> : std::type_identity<std::pair<Key, Mapped>> {};

template <class List>
using ItemOf = typename WritableItem<typename List::value_type>::type;

template <class T, class Member>
using TypeOfMember = std::remove_cvref_t<decltype(std::declval<T>().*Member::pointer)>;

template <auto Enumerator>
constexpr std::string_view signatureWith() {
  return __PRETTY_FUNCTION__;
}

/// Reads "[with auto Enumerator = henge::Role::Broker; ...". Empty for a number that has no name.
std::string enumeratorIn(std::string_view signature);

/// By number, up to the last that has one. C++20 can tell them only through a function's signature.
template <class Enum>
std::vector<std::string> enumeratorsOf() {
  constexpr std::size_t kMostEnumerators = 48;
  constexpr auto kSignatures = []<std::size_t... Numbers>(std::index_sequence<Numbers...>) {
    return std::array{signatureWith<static_cast<Enum>(Numbers)>()...};
  }(std::make_index_sequence<kMostEnumerators>());
  std::vector<std::string> names;
  std::ranges::transform(kSignatures, std::back_inserter(names), enumeratorIn);
  while (!names.empty() && names.back().empty()) {
    names.pop_back();
  }
  return names;
}

/// What picks it among a variant's alternatives.
template <class T>
std::string alternativeName() {
  auto name = shortNameOf(typeid(T));
  if constexpr (AnId<T>) {
    return name.substr(3, name.find("Tag") - 3) + "Id";
  } else if constexpr (std::is_same_v<T, std::string>) {
    return "text";
  }
  return name;
}

template <class... Alternatives>
std::vector<std::string> alternativesOf(const std::variant<Alternatives...>* /*variant*/) {
  return {alternativeName<Alternatives>()...};
}

}  // namespace henge::repl
