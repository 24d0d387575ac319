#include "ingest/parse/column_builder.hpp"

#include <cmath>

#include "ingest/format/cell_writer.hpp"
#include "ingest/parse/spelling.hpp"
#include "query/expression/cast.hpp"
#include "query/expression/utf16.hpp"
#include "segment/dictionary_order.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxHeldBytes = 16 * kKiB;

/// A fraction is dropped, but a number past the range is no long.
std::optional<std::int64_t> readLong(std::string_view text) {
  if (const auto whole = parseLong(text)) {
    return whole;
  }
  const auto floating = parseDouble(text);
  return floating && std::abs(*floating) < 0x1p63 ? std::optional(truncateToLong(*floating)) : std::nullopt;
}

}  // namespace

std::vector<ColumnRule> spelledColumns() {
  using enum ValueType;
  return {{.type = String, .lists = DimensionSpec::Lists::AsGiven, .typeFor = typeAsSpelled},
          {.type = Long, .typeFor = typeAsSpelled},
          {.type = Double, .typeFor = typeAsSpelled}};
}

ColumnBuilder::ColumnBuilder(const ColumnRule& rule)
    : rule_(rule),
      isPlain_((rule.type == ValueType::String || rule.type == ValueType::Long ||
                rule.type == ValueType::Double) &&
               rule.typeFor == nullptr && !rule.findsType && !rule.maxLength),
      values_{.type = rule.type} {}

[[gnu::noinline]] bool ColumnBuilder::appendAny(std::span<const Scalar> values) {
  if (!values.empty() && values[0].kind == Scalar::Kind::State) {
    values_.type == ValueType::State ? appendTexts(values) : appendNull();
    return true;
  }
  if (values.empty() || (values.size() == 1 && values[0].kind == Scalar::Kind::Null) ||
      (rule_.typeFor != nullptr && rule_.typeFor(values) != values_.type)) {
    appendNull();
    return true;
  }
  if (values_.type == ValueType::String) {
    if (rule_.findsType) {
      appendFindingType(values);
    } else if (rule_.maxLength && values.size() == 1) {
      appendCut(values[0]);
    } else {
      appendTexts(values);
    }
    return true;
  }
  if (values.size() == 1 && (isNumeric(values_.type) ? appendNumber(values[0]) : appendState(values[0]))) {
    return true;
  }
  appendNull();
  return values.size() == 1 && trim(values[0].text).empty();
}

[[gnu::noinline]] void ColumnBuilder::appendNull() {
  if (isNumeric(values_.type)) {
    values_.withValues([&](auto array) { (values_.*array).push_back(0); });
    values_.nulls.resize(rows_++, 0);
    values_.nulls.push_back(1);
  } else {
    const Scalar null;
    appendTexts({&null, 1});
  }
}

bool ColumnBuilder::appendNumber(const Scalar& value) {
  if (value.kind == Scalar::Kind::CommaCell) {
    const auto number = withDecimalPoint(value.text);
    return number && appendNumber({Scalar::Kind::Cell, *number});
  }
  const auto readWith = [&](auto read) {
    const auto plain = read(value.text);
    return plain ? plain : read(tidyNumber(value));
  };
  if (values_.type == ValueType::Long) {
    if (const auto whole = readWith(readLong)) {
      values_.longs.push_back(*whole);
    }
  } else if (const auto floating = readWith(parseDouble)) {
    values_.doubles.push_back(values_.type == ValueType::Float ? roundToFloat(*floating) : *floating);
  }
  const auto before = std::exchange(rows_, values_.valueCount());
  return rows_ > before;
}

bool ColumnBuilder::appendState(const Scalar& value) {
  const auto state = rule_.importState(value.text);
  if (state) {
    const Scalar bytes{Scalar::Kind::Text, *state};
    appendTexts({&bytes, 1});
  }
  return state.has_value();
}

/// The values are kept as text until take(), so that a later word leaves them as they were written.
void ColumnBuilder::appendFindingType(std::span<const Scalar> values) {
  constexpr double kLargestExact = 0x1p53;
  appendTexts(values);
  const auto boolean = booleanAsLong(values);
  values = boolean ? std::span(&*boolean, 1) : values;
  hasBoolean_ = hasBoolean_ || boolean;
  if (found_ == ValueType::String) {
    return;
  }
  const auto spelled = typeAsSpelled(values);
  const auto number = isNumeric(spelled) ? parseDouble(values[0].text) : std::nullopt;
  hasWideLong_ = hasWideLong_ || (spelled == ValueType::Long && std::abs(*number) >= kLargestExact);
  found_ = number ? commonType(found_.value_or(spelled), spelled) : ValueType::String;
  if (hasWideLong_ && found_ == ValueType::Double) {
    found_ = ValueType::String;
  }
}

void ColumnBuilder::appendCut(const Scalar& value) {
  std::size_t end = 0;
  for (std::size_t count = 0; count < *rule_.maxLength && end < value.text.size(); ++count) {
    end = expression::nextCharacter(value.text, end);
  }
  const auto cut = end < value.text.size() ? Scalar{Scalar::Kind::Text, value.text.substr(0, end)} : value;
  appendTexts({&cut, 1});
}

void ColumnBuilder::appendTexts(std::span<const Scalar> values) {
  auto& ids = values_.ids;
  const auto first = std::ssize(ids);
  for (const auto& value : values) {
    ids.push_back(hold(value));
  }
  if (values.size() > 1 && rule_.lists != DimensionSpec::Lists::AsGiven) {
    const auto valueOf = [&](std::uint32_t id) { return std::pair(id != kNullId, (*held_)[id]); };
    std::ranges::sort(ids.begin() + first, ids.end(), {}, valueOf);
    if (rule_.lists == DimensionSpec::Lists::SortedDistinct) {
      ids.erase(std::ranges::unique(ids.begin() + first, ids.end(), {}, valueOf).begin(), ids.end());
    }
  }
  if (ids.size() > ++rows_) {
    if (values_.rowEnds.empty()) {
      values_.rowEnds = sequence(rows_ - 1, 1);
      isPlain_ = false;
    }
    values_.rowEnds.push_back(static_cast<std::uint32_t>(ids.size()));
  }
  if (heldBytes_ + (held_->size() * sizeof(std::uint32_t)) > kMaxHeldBytes) {
    internHeld();
  }
}

std::uint32_t ColumnBuilder::hold(const Scalar& value) {
  if (value.kind == Scalar::Kind::Null) {
    return kNullId;
  }
  // An expression may read it as a number.
  if (value.kind == Scalar::Kind::CommaCell && rule_.typeFor != nullptr && !mayBeIpAddress(value.text)) {
    return hold({Scalar::Kind::Cell, withDecimalPoint(value.text).value_or(std::string(value.text))});
  }
  // 1.50 and 15e-1 are the same value, so they get the same text.
  const bool isFraction =
      value.kind == Scalar::Kind::Number && value.text.find_first_of(".eE") != std::string_view::npos;
  const auto number = isFraction ? parseDouble(value.text) : std::nullopt;
  return number ? holdText(formatFloating(*number)) : holdText(value.text);
}

std::uint32_t ColumnBuilder::holdText(std::string_view text) {
  if (const auto needed = heldBytes_ + text.size(); needed > held_->bytes.size()) {
    // append() holds texts until the room is used up, so it must not be more than a batch.
    held_->bytes.resize(std::max(needed, std::min(2 * needed, kMaxHeldBytes)));
  }
  return holdWithinRoom(text);
}

void ColumnBuilder::internHeld() {
  remapIds(std::span(values_.ids).subspan(interned_), dictionary_.internAll(Dictionary(held_, false)));
  interned_ = values_.ids.size();
  heldBytes_ = 0;
  held_->bytes.resize(std::min(held_->bytes.size(), kMaxHeldBytes));
  held_->offsets = {0, 0};
}

ColumnPtr ColumnBuilder::take() {
  internHeld();
  if (!values_.nulls.empty()) {
    values_.nulls.resize(rows_, 0);
  }
  const auto type = values_.type;
  const bool foundNumbers = found_ && isNumeric(*found_);
  auto dictionary = isNumeric(type) ? nullptr : dictionary_.snapshot();
  if (foundNumbers && hasBoolean_) {
    dictionary = respelled(*dictionary, [](std::string_view text) {
      return text == "true" || text == "false" ? tidyNumber({Scalar::Kind::Boolean, text})
                                               : std::string(text);
    });
  }
  auto column = makeColumn(std::move(values_), std::move(dictionary));
  if (foundNumbers) {
    column = makeColumn(castColumn(std::move(column), *found_)->readAll());
  }
  *this = ColumnBuilder(rule_);
  return column;
}

}  // namespace henge
