#include "base/json_writer.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

namespace henge {

JsonWriter& JsonWriter::key(std::string_view name) {
  text(name);
  out_ += ':';
  needsComma_ = false;
  return *this;
}

JsonWriter& JsonWriter::text(std::string_view value) {
  token("\"");
  std::size_t plainFrom = 0;
  for (std::size_t at = 0; at < value.size(); ++at) {
    const auto byte = static_cast<unsigned char>(value[at]);
    if (byte >= ' ' && byte != '"' && byte != '\\') {
      continue;
    }
    out_ += value.substr(plainFrom, at - plainFrom);
    plainFrom = at + 1;
    // pydruid takes a final \\" for an escaped quote and loses rows, so that backslash is spelled out.
    if (byte < ' ' || (byte == '\\' && plainFrom == value.size())) {
      out_ += fmt::format("\\u{:04x}", byte);
    } else {
      out_ += '\\';
      out_ += value[at];
    }
  }
  out_ += value.substr(plainFrom);
  out_ += '"';
  return *this;
}

JsonWriter& JsonWriter::integer(std::int64_t value) {
  std::array<char, 24> digits{};
  return token({digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr});
}

JsonWriter& JsonWriter::floating(double value, ValueType type) {
  const auto digits = formatFloating(value, type);
  return std::isfinite(value) ? token(digits) : text(digits);
}

JsonWriter& JsonWriter::value(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) {
    return integer(*whole);
  }
  if (const auto* number = std::get_if<double>(&value)) {
    return floating(*number);
  }
  return isNull(value) ? null() : text(std::get<std::string>(value));
}

JsonWriter& JsonWriter::values(std::span<const Value> list) {
  beginArray();
  for (const auto& item : list) {
    value(item);
  }
  return endArray();
}

JsonWriter& JsonWriter::token(std::string_view json) {
  if (needsComma_) {
    out_ += ',';
  }
  out_ += json;
  needsComma_ = true;
  return *this;
}

JsonWriter& JsonWriter::verbatim(std::string_view text) {
  out_ += text;
  needsComma_ = false;
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  token({&bracket, 1});
  needsComma_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  out_ += bracket;
  needsComma_ = true;
  return *this;
}

}  // namespace henge
