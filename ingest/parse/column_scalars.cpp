#include "ingest/parse/column_scalars.hpp"

#include "query/expression/cast.hpp"

namespace henge {
namespace {

/// As in -2.2250738585072014E-308.
constexpr std::size_t kMaxNumberBytes = 24;

}  // namespace

ColumnScalars::ColumnScalars(Vector values, DictionaryPtr dictionary)
    : values_(std::move(values)), dictionary_(std::move(dictionary)), scalars_(values_.valueCount()) {
  digits_.reserve(isNumeric(values_.type) ? kMaxNumberBytes * scalars_.size() : 0);
  for (std::size_t at = 0; at < scalars_.size(); ++at) {
    scalars_[at] = spell(at);
  }
}

Scalar ColumnScalars::spell(std::size_t at) {
  if (values_.type == ValueType::State) {
    return {Scalar::Kind::State, (*dictionary_)[values_.ids[at]]};
  }
  if (values_.isNullAt(at)) {
    return {};
  }
  if (!isNumeric(values_.type)) {
    return {Scalar::Kind::Text, (*dictionary_)[values_.ids[at]]};
  }
  const auto text = values_.type == ValueType::Long ? std::to_string(values_.longs[at])
                                                    : formatFloating(values_.doubles[at], values_.type);
  return {Scalar::Kind::Number, {&*digits_.insert(digits_.end(), text.begin(), text.end()), text.size()}};
}

ColumnPtr withArraysAsLists(ColumnPtr column) {
  if (isArray(column->type())) {
    return castColumn(std::move(column), ValueType::String);
  }
  return column;
}

}  // namespace henge
