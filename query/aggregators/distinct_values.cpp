#include "query/aggregators/distinct_values.hpp"

#include "query/aggregators/state.hpp"

namespace henge {

std::optional<std::int64_t> integerSpelledBy(std::string_view text) {
  const auto digits = text.substr(text.starts_with('-') ? 1 : 0);
  const bool isPlain = text == "0" || (!digits.empty() && digits[0] >= '1' && digits[0] <= '9');
  return isPlain ? parseLong(text) : std::nullopt;
}

void DistinctValues::write(ByteWriter& out) const {
  out.varint(integers.size());
  std::uint64_t previous = 0;
  for (const auto integer : integers) {
    out.varint(integer - std::exchange(previous, integer));
  }
  out.varint(texts.size());
  for (const auto text : texts) {
    out.sized(text);
  }
}

void DistinctValues::read(ByteReader& in) {
  integers.clear();
  texts.clear();
  std::uint64_t previous = 0;
  for (auto left = in.varint(); left > 0; --left) {
    const auto integer = previous + in.varint();
    checkState(integers.empty() || integer > previous);
    integers.push_back(previous = integer);
  }
  for (auto left = in.varint(); left > 0; --left) {
    texts.push_back(in.sized());
  }
}

}  // namespace henge
