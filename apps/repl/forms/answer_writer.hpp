// The JSON of any answer, derived from HENGE_FIELDS.
#pragma once

#include "apps/repl/actor_list.hpp"
#include "apps/repl/forms/leaves.hpp"
#include "apps/repl/forms/traits.hpp"

namespace henge::repl {

class AnswerWriter {
 public:
  explicit AnswerWriter(const ActorList& actors) : actors_(actors) {}

  template <class T>
  Json write(const T& value) const {
    if constexpr (ALeaf<T>) {
      return jsonOf(value);
    } else if constexpr (std::is_same_v<T, Status>) {
      return jsonOfStatus(value);
    } else if constexpr (std::is_same_v<T, Done>) {
      return textOf("Done");
    } else if constexpr (std::is_enum_v<T>) {
      static const auto kNames = enumeratorsOf<T>();
      const auto number = static_cast<std::size_t>(value);
      return number < kNames.size() ? textOf(kNames[number]) : numberOf(number);
    } else if constexpr (std::is_integral_v<T>) {
      return numberOf(value);
    } else if constexpr (ARef<T>) {
      return writeActor(value.address);
    } else if constexpr (AnId<T>) {
      return write(value.value);
    } else if constexpr (ADuration<T>) {
      return numberOf(std::chrono::floor<Millis>(value).count());
    } else if constexpr (codec::Optional<T>) {
      return value ? write(*value) : Json();
    } else {
      return writeCompound(value);
    }
  }

 private:
  template <class T>
  Json writeCompound(const T& value) const {
    auto json = AList<T> && !ATextMap<T> ? listOf() : objectOf();
    if constexpr (codec::Variant<T>) {
      std::visit([&]<class Held>(const Held& held) { json.member(alternativeName<Held>()) = write(held); },
                 value);
    } else if constexpr (APair<T>) {
      json = listOf({write(value.first), write(value.second)});
    } else if constexpr (ATextMap<T>) {
      for (const auto& [key, item] : value) {
        json.keys.push_back(write(key).text);
        json.items.push_back(write(item));
      }
    } else if constexpr (AList<T>) {
      for (const auto& item : value) {
        json.items.push_back(write(item));
      }
    } else {
      boost::mp11::mp_for_each<codec::Members<T>>(
          [&](auto member) { json.member(member.name) = write(value.*member.pointer); });
    }
    return json;
  }

  [[nodiscard]] Json writeActor(const Address& address) const {
    const auto* actor = actors_.at(address);
    return address ? textOf(actor != nullptr ? actor->name() : "(gone)") : Json();
  }

  const ActorList& actors_;
};

}  // namespace henge::repl
