// Reads specs and queries as Druid does: unknown fields are ignored, null is absent, and scalars are coerced.
// Every error is InvalidInput and names the field by its path.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/value.hpp"

namespace boost::json {
class value;  // NOLINT(readability-identifier-naming)
}

namespace henge {

/// A registry: the names that a field may hold, and what each stands for.
template <class T>
using Choices = std::vector<std::pair<std::string_view, T>>;

/// A place in a JsonDocument, which must outlive it. The place may be absent.
class JsonField {
 public:
  JsonField(const boost::json::value* value, std::string path);

  [[nodiscard]] bool present() const { return value_ != nullptr; }
  [[nodiscard]] bool isObject() const;
  [[nodiscard]] bool isArray() const;

  JsonField operator[](std::string_view key) const;
  /// None if absent.
  [[nodiscard]] std::vector<JsonField> items() const;
  [[nodiscard]] std::vector<std::string> keys() const;

  /// This field, which must be present.
  [[nodiscard]] const JsonField& required() const;

  /// Null if absent. A boolean is its text.
  [[nodiscard]] Value scalar() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string textOr(std::string_view fallback) const;
  [[nodiscard]] std::vector<std::string> texts() const;
  /// A long or a double.
  [[nodiscard]] Value number() const;
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most = INT64_MAX) const;
  [[nodiscard]] std::int64_t integerOr(std::int64_t fallback, std::int64_t least,
                                       std::int64_t most = INT64_MAX) const;
  [[nodiscard]] bool flagOr(bool fallback) const;

  [[noreturn]] void reject(std::string_view problem) const;

  /// For an option that would change results and does not work: rejects all but absent, false and empty.
  void refuseIfSet() const;

  /// For a choice that changes nothing: rejects all but absent and these names, in any letter case.
  void allowOnly(std::initializer_list<std::string_view> names) const;

  /// What the field's text names, in any letter case.
  template <class T>
  [[nodiscard]] const T& choose(const Choices<T>& choices) const {
    const auto wanted = lowerCase(text());
    std::string known;
    for (const auto& [name, choice] : choices) {
      if (lowerCase(name) == wanted) {
        return choice;
      }
      known.append(known.empty() ? "" : ", ").append(name);
    }
    reject(fmt::format("[{}] is not supported; use one of: {}", excerpt(text()), known));
  }

  template <class T>
  [[nodiscard]] T chooseOr(const Choices<T>& choices, T fallback) const {
    if (present()) {
      return choose(choices);
    }
    return fallback;
  }

  /// Calls parse(text()), and names this field in what that throws.
  template <class Parse>
  [[nodiscard]] auto parsed(Parse parse) const {
    const auto source = text();
    try {
      return parse(source);
    } catch (const Error& error) {
      reject(error.what());
    }
  }

 private:
  const boost::json::value* value_;
  std::string path_;
};

class JsonDocument {
 public:
  static constexpr std::size_t kMaxDepth = 200;

  /// The text must hold one JSON object.
  explicit JsonDocument(std::string_view text);

  [[nodiscard]] JsonField root() const { return {value_.get(), ""}; }

 private:
  std::shared_ptr<const boost::json::value> value_;
};

}  // namespace henge
