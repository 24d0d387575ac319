// Describes the types of messages for help, by HENGE_FIELDS.
#pragma once

#include <fmt/format.h>

#include "apps/repl/forms/leaves.hpp"
#include "apps/repl/forms/message_forms.hpp"
#include "apps/repl/forms/traits.hpp"

namespace henge::repl {

template <class T>
std::vector<FieldForm> fieldsOf(TypeBook& book);

/// What help calls the type. The structs within it are added to the book.
template <class T>
std::string describeType(TypeBook& book) {
  if constexpr (ALeaf<T>) {
    return kLeafNames.at(boost::mp11::mp_find<Leaves, T>::value);
  } else if constexpr (std::is_enum_v<T>) {
    return fmt::format("{}", fmt::join(enumeratorsOf<T>(), "|"));
  } else if constexpr (std::is_integral_v<T>) {
    return "integer";
  } else if constexpr (ARef<T>) {
    return "actor";
  } else if constexpr (AnId<T>) {
    return describeType<decltype(T::value)>(book);
  } else if constexpr (ADuration<T>) {
    return "duration";
  } else if constexpr (codec::Optional<T>) {
    return describeType<typename T::value_type>(book) + " or null";
  } else if constexpr (codec::Variant<T>) {
    boost::mp11::mp_for_each<boost::mp11::mp_transform<boost::mp11::mp_identity, T>>(
        [&]<class Held>(boost::mp11::mp_identity<Held>) { describeType<Held>(book); });
    return fmt::format("one of {}", fmt::join(alternativesOf(static_cast<const T*>(nullptr)), ", "));
  } else if constexpr (APair<T>) {
    return "[" + describeType<typename T::first_type>(book) + ", " +
           describeType<typename T::second_type>(book) + "]";
  } else if constexpr (ATextMap<T>) {
    return "{text: " + describeType<typename T::value_type::second_type>(book) + "}";
  } else if constexpr (AList<T>) {
    return "[" + describeType<ItemOf<T>>(book) + ", ...]";
  } else {
    auto name = shortNameOf(typeid(T));
    // Entered first, since a type may hold itself.
    if (book.try_emplace(name).second) {
      book[name] = fieldsOf<T>(book);
    }
    return name;
  }
}

template <class T>
std::vector<FieldForm> fieldsOf(TypeBook& book) {
  std::vector<FieldForm> fields;
  boost::mp11::mp_for_each<codec::Members<T>>([&]<class Member>(Member member) {
    using Field = TypeOfMember<T, Member>;
    // Their defaults name nothing, or something that nobody would mean.
    constexpr bool kIsNeeded =
        AnId<Field> || ARef<Field> || codec::Variant<Field> || std::is_enum_v<Field> || AStruct<Field>;
    fields.push_back({member.name, describeType<Field>(book), kIsNeeded});
  });
  return fields;
}

}  // namespace henge::repl
