#include "ingest/parse/spelling.hpp"

#include "base/text.hpp"
#include "segment/vector.hpp"

namespace henge {
namespace {

/// Dropping any other comma would read 1,5 as 15.
bool commasGroupThousands(std::string_view text) {
  const auto last = text.rfind(',');
  const auto wholeEnd = std::min(text.find_first_of(".eE"), text.size());
  const auto first = text[std::min(text.find_first_not_of("+-"), last)];
  return last + 4 == wholeEnd && first >= '1' && first <= '9';
}

}  // namespace

std::string tidyNumber(const Scalar& value) {
  if (value.kind == Scalar::Kind::Boolean) {
    return value.text == "true" ? "1" : "0";
  }
  std::string text(trim(value.text));
  if (text.find(',') != std::string::npos && commasGroupThousands(text)) {
    std::erase(text, ',');
  }
  return text;
}

DictionaryPtr respelled(const Dictionary& texts,
                        const std::function<std::string(std::string_view)>& respell) {
  Dictionary::Storage storage;
  for (std::uint32_t id = kNullId + 1; id < texts.size(); ++id) {
    storage.append(respell(texts[id]));
  }
  return Dictionary::of(std::move(storage), false);
}

ValueType typeAsSpelled(std::span<const Scalar> values) {
  if (values.size() > 1 || values[0].kind != Scalar::Kind::Number) {
    return ValueType::String;
  }
  // The last two are for a stored Infinity and NaN.
  if (values[0].text.find_first_of(".eEIN") != std::string_view::npos) {
    return ValueType::Double;
  }
  return parseLong(values[0].text) ? ValueType::Long : ValueType::String;
}

std::optional<Scalar> booleanAsLong(std::span<const Scalar> values) {
  if (values.size() != 1 || values[0].kind != Scalar::Kind::Boolean) {
    return std::nullopt;
  }
  return Scalar{Scalar::Kind::Number, values[0].text == "true" ? "1" : "0"};
}

}  // namespace henge
