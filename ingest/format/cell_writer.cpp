#include "ingest/format/cell_writer.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "ingest/format/event_size.hpp"

namespace henge {
namespace {

bool isDigits(std::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](char letter) { return letter >= '0' && letter <= '9'; });
}

/// How many points part the thousands of a whole number. Null if it is none.
std::optional<std::size_t> countThousandsPoints(std::string_view text) {
  text.remove_prefix(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  std::size_t points = 0;
  for (; text.size() > 4 && text[text.size() - 4] == '.' && isDigits(text.substr(text.size() - 3));
       ++points) {
    text.remove_suffix(4);
  }
  const bool isNumber = isDigits(text) && (points == 0 || (text.size() <= 3 && text[0] != '0'));
  return isNumber ? std::optional(points) : std::nullopt;
}

}  // namespace

bool hasDecimalComma(std::string_view cell) {
  cell = trim(cell);
  const auto comma = cell.find(',');
  return comma != std::string_view::npos && isDigits(cell.substr(comma + 1)) &&
         countThousandsPoints(cell.substr(0, comma));
}

bool mayHaveThousandsPoint(std::string_view cell) {
  return countThousandsPoints(trim(cell)) == 1;
}

bool mayBeIpAddress(std::string_view cell) {
  return countThousandsPoints(trim(cell)) == 3;
}

std::optional<std::string> withDecimalPoint(std::string_view cell) {
  if (!countThousandsPoints(trim(cell)) && !hasDecimalComma(cell)) {
    return std::nullopt;
  }
  std::string number(trim(cell));
  std::erase(number, '.');
  std::ranges::replace(number, ',', '.');
  return number;
}

CellRule readCellRule(const JsonField& format) {
  CellRule rule;
  rule.listDelimiter = format["listDelimiter"].textOr(rule.listDelimiter);
  if (rule.listDelimiter.empty()) {
    format["listDelimiter"].reject("must not be empty");
  }
  static const Choices<bool> kIsComma{{".", false}, {",", true}};
  rule.hasDecimalCommas = format["decimalSeparator"].chooseOr(kIsComma, false);
  rule.nullTexts = format["nullValues"].texts();
  return rule;
}

std::vector<std::string> readColumnNames(const JsonField& format) {
  std::vector<std::string> names;
  for (const auto& item : format["columns"].items()) {
    names.push_back(item.textOr("").empty() ? defaultColumnName(names.size()) : item.text());
  }
  if (const auto repeated = findRepeatedName(names)) {
    format["columns"].reject(fmt::format("has [{}] twice", excerpt(*repeated)));
  }
  return names;
}

std::string defaultColumnName(std::size_t index) {
  return fmt::format("column_{}", index + 1);
}

std::optional<std::string> findRepeatedName(std::span<const std::string> names) {
  std::set<std::string_view> seen;
  const auto repeated =
      std::ranges::find_if(names, [&](const auto& name) { return !seen.insert(name).second; });
  return repeated == names.end() ? std::nullopt : std::optional(*repeated);
}

bool CellWriter::write(std::span<const std::string> names, std::span<const std::string_view> cells,
                       std::string_view row, std::span<const std::size_t> quoted) {
  respelled_.clear();
  const bool mayHoldLists = row.find(rule_.listDelimiter[0]) != std::string_view::npos;
  if (mayHoldLists && row.size() >= kMaxEventValues &&
      std::cmp_greater_equal(std::ranges::count(row, rule_.listDelimiter[0]), kMaxEventValues)) {
    return false;
  }
  for (std::size_t at = 0; at < std::min(names.size(), cells.size()); ++at) {
    auto* field = sink_.field(names[at]);
    if (field == nullptr) {
      continue;
    }
    if (cells[at].data() == nullptr ||
        (!rule_.nullTexts.empty() && isNullText(trim(cells[at]), std::ranges::binary_search(quoted, at)))) {
      field->values.emplace_back();
    } else if (mayHoldLists && cells[at].find(rule_.listDelimiter) != std::string_view::npos) {
      writeList(cells[at], *field);
    } else {
      // In place, since copying a value that was just put together stalls the processor.
      auto& value = field->values.emplace_back();
      value.kind = Scalar::Kind::Cell;
      value.text = cells[at];
      if (rule_.hasDecimalCommas || rule_.parsesNumbers) {
        value = valueOf(cells[at]);
      }
    }
  }
  return true;
}

bool CellWriter::isNullText(std::string_view cell, bool isQuoted) const {
  // An empty cell without quotes is null anyway, so only one with them can be meant.
  return (!isQuoted || cell.empty()) && std::ranges::count(rule_.nullTexts, cell) > 0;
}

void CellWriter::writeList(std::string_view cell, EventField& field) {
  field.isList = true;
  for (std::size_t end = 0; (end = cell.find(rule_.listDelimiter)) != std::string_view::npos;) {
    field.values.push_back(valueOf(cell.substr(0, end)));
    cell.remove_prefix(end + rule_.listDelimiter.size());
  }
  field.values.push_back(valueOf(cell));
}

Scalar CellWriter::valueWithCommas(std::string_view text) {
  if (rule_.parsesNumbers && !mayBeIpAddress(text)) {
    if (auto number = withDecimalPoint(text)) {
      return numberOrText(respelled_.emplace_back(std::move(*number)));
    }
  }
  const bool isLikeNumber = trim(text).find_first_not_of("0123456789.,+-eE") == std::string_view::npos;
  return {isLikeNumber ? Scalar::Kind::CommaCell : Scalar::Kind::Cell, text};
}

Scalar CellWriter::numberOrText(std::string_view text) {
  const auto number = parseDouble(text);
  if (!number || !std::isfinite(*number)) {
    return {Scalar::Kind::Text, text};
  }
  const auto digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (digits[0] >= '1' && digits[0] <= '9') {
    return {Scalar::Kind::Number, text};
  }
  const auto whole = parseLong(text);
  return {Scalar::Kind::Number,
          respelled_.emplace_back(whole ? std::to_string(*whole) : formatFloating(*number))};
}

}  // namespace henge
