// Makes any message from JSON, by HENGE_FIELDS. A field that is left out keeps its default, and an error
// names the field.
#pragma once

#include <charconv>

#include "apps/repl/actor_list.hpp"
#include "apps/repl/forms/leaves.hpp"
#include "apps/repl/forms/traits.hpp"

namespace henge::repl {

class MessageReading {
 public:
  explicit MessageReading(const ActorList& actors) : actors_(actors) {}

  /// Where the last error was met. Empty at the top.
  [[nodiscard]] std::string path() const;

  template <class T>
  void read(const Json& json, T& value) {
    if constexpr (ALeaf<T>) {
      readLeaf(json, value);
    } else if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(choose("value", json.plain(), enumeratorsOf<T>()));
    } else if constexpr (std::is_integral_v<T>) {
      const auto* end = json.text.data() + json.text.size();
      if (const auto [reached, problem] = std::from_chars(json.text.data(), end, value);
          problem != std::errc() || reached != end) {
        rejectNumber(json, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
      }
    } else if constexpr (ARef<T>) {
      value.address = readActor(json, messagesOf(&value));
    } else if constexpr (AnId<T>) {
      read(json, value.value);
    } else if constexpr (ADuration<T>) {
      value = std::chrono::floor<T>(readDuration(json));
    } else if constexpr (codec::Optional<T>) {
      json.kind == Json::Kind::Null ? value.reset() : read(json, value.emplace());
    } else {
      readCompound(json, value);
    }
  }

 private:
  template <class P>
  static std::vector<std::size_t> messagesOf(const Ref<P>* /*actor*/) {
    return []<class... Messages>(boost::mp11::mp_list<Messages...>) {
      return std::vector{kMessageNumber<Messages>...};
    }(typename P::Messages());
  }

  template <class T>
  void readAt(std::string step, const Json& json, T& value) {
    steps_.push_back(std::move(step));
    read(json, value);
    steps_.pop_back();
  }

  template <class T>
  void readCompound(const Json& json, T& value) {
    if constexpr (codec::Variant<T>) {
      const auto names = alternativesOf(&value);
      const auto chosen = chooseAlternative(json, names);
      boost::mp11::mp_with_index<std::variant_size_v<T>>(chosen, [&](auto number) {
        readAt("." + names[chosen], json.items.front(), value.template emplace<number>());
      });
    } else if constexpr (APair<T>) {
      require(json, json.kind == Json::Kind::List && json.items.size() == 2, "a list of two");
      readAt("[0]", json.items[0], value.first);
      readAt("[1]", json.items[1], value.second);
    } else if constexpr (AList<T>) {
      readItems(json, value);
    } else {
      std::vector<std::string> names;
      boost::mp11::mp_for_each<codec::Members<T>>([&](auto member) { names.emplace_back(member.name); });
      checkFields(json, names);
      boost::mp11::mp_for_each<codec::Members<T>>([&](auto member) {
        if (std::ranges::count(json.keys, member.name) > 0) {
          readAt(std::string(".") + member.name, json[member.name], value.*member.pointer);
        }
      });
    }
  }

  template <class T>
  void readItems(const Json& json, T& items) {
    require(json, json.kind == (ATextMap<T> ? Json::Kind::Object : Json::Kind::List),
            ATextMap<T> ? "an object" : "a list");
    items.clear();
    for (std::size_t at = 0; at < json.items.size(); ++at) {
      ItemOf<T> item{};
      if constexpr (ATextMap<T>) {
        read(Json::ofText(json.keys[at]), item.first);
        readAt("." + json.keys[at], json.items[at], item.second);
      } else {
        readAt("[" + std::to_string(at) + "]", json.items[at], item);
      }
      items.insert(items.end(), std::move(item));
    }
  }

  static void require(const Json& json, bool holds, std::string_view what);
  [[noreturn]] static void rejectNumber(const Json& json, std::int64_t least, std::uint64_t most);
  static void checkFields(const Json& json, const std::vector<std::string>& names);
  static std::size_t choose(std::string_view kind, const std::string& name,
                            const std::vector<std::string>& names);
  static std::size_t chooseAlternative(const Json& json, const std::vector<std::string>& names);
  /// It must take all these messages.
  [[nodiscard]] Address readActor(const Json& json, const std::vector<std::size_t>& messageNumbers) const;

  const ActorList& actors_;
  std::vector<std::string> steps_;
};

}  // namespace henge::repl
