#include "query/expression/batch.hpp"

#include <algorithm>

namespace henge::expression {

Value Batch::valueAt(std::size_t at) const {
  if (isNullAt(at)) {
    return {};
  }
  if (!isNumeric(values.type)) {
    return std::string(textAt(at));
  }
  return values.type == ValueType::Long ? Value(values.longs[at]) : Value(values.doubles[at]);
}

std::uint32_t BatchBuilder::store(std::string_view text) {
  texts_.append(text);
  return texts_.size() - 1;
}

void BatchBuilder::set(std::size_t row, const Value& value) {
  if (isNull(value)) {
    return;
  }
  if (!isNumeric(values_.type)) {
    values_.ids[row] = store(std::get<std::string>(value));
    return;
  }
  values_.nulls[row] = 0;
  if (values_.type == ValueType::Long) {
    values_.longs[row] = std::get<std::int64_t>(value);
  } else {
    values_.doubles[row] = std::get<double>(value);
  }
}

void BatchBuilder::setAsRowBefore(std::size_t row) {
  values_.withValues([&](auto array) { (values_.*array)[row] = (values_.*array)[row - 1]; });
  if (isNumeric(values_.type)) {
    values_.nulls[row] = values_.nulls[row - 1];
  }
}

void BatchBuilder::set(std::span<const std::uint32_t> rows, const Batch& part) {
  if (isNumeric(values_.type)) {
    values_.withValues([&](auto array) {
      for (std::size_t at = 0; at < rows.size(); ++at) {
        (values_.*array)[rows[at]] = (part.values.*array)[at];
        values_.nulls[rows[at]] = part.values.nulls.empty() ? 0 : part.values.nulls[at];
      }
    });
    return;
  }
  // A small dictionary, such as a literal's, has each entry copied once instead of once a row.
  Buffer<std::uint32_t> copies(part.dictionary->size() <= rows.size() ? part.dictionary->size() : 0, kNullId);
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const auto id = part.values.ids[at];
    auto uncached = kNullId;
    auto& copy = copies.empty() ? uncached : copies[id];
    if (copy == kNullId && id != kNullId) {
      copy = store(part.textAt(at));
    }
    values_.ids[rows[at]] = copy;
  }
}

Batch BatchBuilder::finish() {
  if (!isNumeric(values_.type)) {
    return {std::move(values_), Dictionary::of(std::move(texts_), false)};
  }
  if (std::ranges::find(values_.nulls, 1) == values_.nulls.end()) {
    values_.nulls.clear();
  }
  return {std::move(values_)};
}

}  // namespace henge::expression
