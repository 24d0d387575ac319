// JSON as it was written: a number keeps its digits, a boolean its kind, and an object its order.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_writer.hpp"

namespace henge::client {

struct ExactJson {
  enum class Kind : std::uint8_t { Null, Flag, Number, Text, List, Object };

  /// Throws InvalidInput.
  static ExactJson parse(std::string_view json);
  static ExactJson ofText(std::string text) { return {Kind::Text, std::move(text)}; }

  /// Null if there is no such member.
  const ExactJson& operator[](std::string_view key) const;
  /// Adds it if need be, and so makes an object of null.
  ExactJson& member(const std::string& key);

  JsonWriter& write(JsonWriter& out) const;
  /// A text as it is, and all else as JSON.
  [[nodiscard]] std::string plain() const;

  Kind kind = Kind::Null;
  /// Of a flag, a number or a text.
  std::string text{};
  /// Of a list or an object.
  std::vector<ExactJson> items{};
  /// Of an object, one for each item.
  std::vector<std::string> keys{};
};

/// Reads a list piece by piece, and holds only the item that it is in. Throws InvalidInput.
class JsonItemReader {
 public:
  explicit JsonItemReader(std::function<void(ExactJson)> takeItem);
  JsonItemReader(const JsonItemReader&) = delete;
  JsonItemReader& operator=(const JsonItemReader&) = delete;
  ~JsonItemReader();

  /// An empty piece is the end.
  void read(std::string_view piece);

 private:
  struct Parser;

  std::unique_ptr<Parser> parser_;
};

}  // namespace henge::client
