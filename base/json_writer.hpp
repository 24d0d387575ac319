// Writes compact JSON as a stream: take() hands over what is written so far, and writing goes on.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/value.hpp"

namespace henge {

class JsonWriter {
 public:
  JsonWriter& beginObject() { return open('{'); }
  JsonWriter& endObject() { return close('}'); }
  JsonWriter& beginArray() { return open('['); }
  JsonWriter& endArray() { return close(']'); }
  JsonWriter& key(std::string_view name);

  /// `value` must be UTF-8.
  JsonWriter& text(std::string_view value);
  JsonWriter& integer(std::int64_t value);
  JsonWriter& count(std::uint64_t value) { return integer(static_cast<std::int64_t>(value)); }
  /// NaN and the infinities become strings, as in Druid.
  JsonWriter& floating(double value, ValueType type = ValueType::Double);
  JsonWriter& flag(bool value) { return token(value ? "true" : "false"); }
  JsonWriter& null() { return token("null"); }
  JsonWriter& value(const Value& value);
  JsonWriter& values(std::span<const Value> list);
  /// A list, of the text that `textOf` gives for each item.
  template <class Items, class TextOf = std::identity>
  JsonWriter& texts(const Items& items, TextOf textOf = {}) {
    beginArray();
    for (const auto& item : items) {
      text(std::invoke(textOf, item));
    }
    return endArray();
  }
  /// One JSON value, as it is.
  JsonWriter& token(std::string_view json);
  /// Anything, as it is, with no comma before or after it.
  JsonWriter& verbatim(std::string_view text);

  [[nodiscard]] std::size_t size() const { return out_.size(); }
  std::string take() { return std::exchange(out_, {}); }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);

  std::string out_;
  bool needsComma_ = false;
};

}  // namespace henge
