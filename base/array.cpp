#include "base/array.hpp"

#include <cmath>

#include "base/bytes.hpp"

namespace henge {
namespace {

constexpr std::uint64_t kArraySignBit = std::uint64_t{1} << 63U;
/// A zero byte in text is followed by this, and the one that ends the text by another zero.
constexpr char kNotTheEnd = '\xFF';

std::uint64_t orderedBitsOf(const Value& number) {
  if (const auto* whole = std::get_if<std::int64_t>(&number)) {
    return static_cast<std::uint64_t>(*whole) ^ kArraySignBit;
  }
  const auto floating = std::get<double>(number);
  const auto bits = std::bit_cast<std::uint64_t>(std::isnan(floating) ? std::nan("") : floating);
  return (bits & kArraySignBit) != 0 ? ~bits : bits | kArraySignBit;
}

Value numberOfOrderedBits(std::uint64_t bits, ValueType type) {
  if (type == ValueType::Long) {
    return static_cast<std::int64_t>(bits ^ kArraySignBit);
  }
  return std::bit_cast<double>((bits & kArraySignBit) != 0 ? bits ^ kArraySignBit : ~bits);
}

std::string readArrayText(ByteReader& in) {
  std::string text;
  for (auto byte = in.fixed<char>(); byte != 0 || in.fixed<char>() == kNotTheEnd; byte = in.fixed<char>()) {
    text += byte;
  }
  return text;
}

}  // namespace

std::string encodeArray(std::span<const Value> elements, ValueType elementType) {
  ByteWriter out;
  for (const auto& element : elements) {
    out.fixed(!isNull(element));
    if (isNull(element)) {
      continue;
    }
    if (isNumeric(elementType)) {
      out.fixed(__builtin_bswap64(orderedBitsOf(element)));
      continue;
    }
    for (const char byte : std::get<std::string>(element)) {
      out.fixed(byte);
      if (byte == 0) {
        out.fixed(kNotTheEnd);
      }
    }
    out.fixed(std::uint16_t{0});
  }
  return out.take();
}

std::vector<Value> decodeArray(std::string_view bytes, ValueType elementType) {
  std::vector<Value> elements;
  for (ByteReader in(bytes); in.remaining() > 0;) {
    if (in.fixed<char>() == 0) {
      elements.emplace_back();
    } else if (isNumeric(elementType)) {
      elements.push_back(numberOfOrderedBits(__builtin_bswap64(in.fixed<std::uint64_t>()), elementType));
    } else {
      elements.emplace_back(readArrayText(in));
    }
  }
  return elements;
}

}  // namespace henge
