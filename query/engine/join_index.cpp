#include "query/engine/join_index.hpp"

#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "query/expression/cast.hpp"
#include "query/expression/functions.hpp"
#include "segment/dictionary_order.hpp"

namespace henge {
namespace {

constexpr std::uint32_t kNoMatch = UINT32_MAX;

ColumnPtr bindJoinKey(const Expr& expr, const JoinKey& key, const Table& table) {
  auto column = bindExpr(expr, table);
  if (column->shape().multiValue) {
    const auto read = columnsOf(expr);
    fail(ErrorKind::InvalidInput,
         "A join or a subquery compares [{}], where a row has several values in a key; unnest it first",
         excerpt(read.empty() ? key.right : *read.begin()));
  }
  return column;
}

std::uint64_t joinBitsAt(const Vector& numbers, std::size_t row) {
  if (numbers.type == ValueType::Long) {
    return static_cast<std::uint64_t>(numbers.longs[row]);
  }
  // Adding zero makes the two zeros one.
  return std::bit_cast<std::uint64_t>(std::isnan(numbers.doubles[row]) ? std::nan("")
                                                                       : numbers.doubles[row] + 0.0);
}

std::uint64_t combined(std::uint32_t earlier, std::uint32_t value) {
  return (std::uint64_t{earlier} << 32U) | value;
}

template <class Map, class Key>
std::uint32_t numberIn(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? kNoMatch : found->second;
}

}  // namespace

JoinIndex::JoinIndex(const std::vector<JoinKey>& keys, const Table& right) : keys_(keys), rows_(right.rows) {
  Buffer<std::uint32_t> codes(right.rows, 0);
  for (const auto& key : keys) {
    auto& part = parts_.emplace_back();
    auto values = addValues(part, *bindJoinKey(Expr::column(key.right), key, right));
    for (std::size_t row = 0; parts_.size() > 1 && row < right.rows; ++row) {
      values[row] = part.combinations.try_emplace(combined(codes[row], values[row]), part.combinations.size())
                        .first->second;
    }
    codes = std::move(values);
  }
  starts_.resize((codes.empty() ? 0 : std::size_t{std::ranges::max(codes)}) + 3);
  for (const auto code : codes) {
    ++starts_[code + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::uint32_t row = 0; row < right.rows; ++row) {
    rows_[starts_[codes[row] + 1]++] = row;
  }
}

Buffer<std::uint32_t> JoinIndex::addValues(Part& part, const Column& column) {
  auto values = column.readAll();
  part.type = column.type();
  if (!isNumeric(part.type)) {
    part.dictionary = trimDictionary(column.dictionary(), values.ids);
    for (std::uint32_t id = 1; id < part.dictionary->size(); ++id) {
      part.texts.emplace((*part.dictionary)[id], id);
    }
    return std::move(values.ids);
  }
  Buffer<std::uint32_t> codes(column.rows(), kNullId);
  for (std::size_t row = 0; row < codes.size(); ++row) {
    if (!values.isNullAt(row)) {
      codes[row] = part.numbers.try_emplace(joinBitsAt(values, row), part.numbers.size() + 1).first->second;
    }
  }
  return codes;
}

Buffer<std::uint32_t> JoinIndex::findValues(const Part& part, const ColumnPtr& column) {
  const auto converted = castColumn(column, part.type);
  auto values = converted->readAll();
  if (!isNumeric(part.type)) {
    const auto used = trimDictionary(converted->dictionary(), values.ids);
    Buffer<std::uint32_t> codes(used->size(), kNullId);
    for (std::uint32_t id = 1; id < used->size(); ++id) {
      codes[id] = numberIn(part.texts, (*used)[id]);
    }
    return gather(codes, values.ids);
  }
  // 1.5 must not match 1, nor "x" null.
  const bool converts = column->type() != part.type;
  const auto original = converts ? column->readAll() : Vector();
  const auto exact =
      converts && part.type == ValueType::Long ? castColumn(column, ValueType::Double)->readAll() : Vector();
  Buffer<std::uint32_t> codes(column->rows(), kNoMatch);
  for (std::size_t row = 0; row < codes.size(); ++row) {
    if (values.isNullAt(row)) {
      codes[row] = !converts || original.isNullAt(row) ? kNullId : kNoMatch;
    } else if (exact.doubles.empty() || exact.doubles[row] == static_cast<double>(values.longs[row])) {
      codes[row] = numberIn(part.numbers, joinBitsAt(values, row));
    }
  }
  return codes;
}

std::vector<Range> JoinIndex::matches(const Table& left) const {
  Buffer<std::uint32_t> codes(left.rows, 0);
  for (std::size_t at = 0; at < keys_.size(); ++at) {
    const auto values = findValues(parts_[at], bindJoinKey(keys_[at].left, keys_[at], left));
    for (std::size_t row = 0; row < left.rows; ++row) {
      const auto value = values[row] == kNullId && !keys_[at].matchesNull ? kNoMatch : values[row];
      codes[row] = at == 0 ? value : numberIn(parts_[at].combinations, combined(codes[row], value));
    }
  }
  std::vector<Range> matches(left.rows);
  for (std::size_t row = 0; row < left.rows; ++row) {
    if (codes[row] != kNoMatch) {
      matches[row] = {starts_[codes[row]], starts_[codes[row] + 1]};
    }
  }
  return matches;
}

}  // namespace henge
