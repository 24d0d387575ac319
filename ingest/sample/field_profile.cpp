#include "ingest/sample/field_profile.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "ingest/format/cell_writer.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxKeptValues = 256;
constexpr std::size_t kMaxKeptBytes = 100;
constexpr std::string_view kDigits = "0123456789";

/// Codes such as 007 or +4930123, and ids past 64 bits, would change if they were read as numbers.
ValueType typeOfNumberText(std::string_view text) {
  const auto digits = text.substr(text.starts_with('-') ? 1 : 0);
  const auto isDigit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const auto leading = static_cast<std::size_t>(std::ranges::find_if_not(digits, isDigit) - digits.begin());
  if ((leading == 0 && !digits.starts_with('.')) || (leading > 1 && digits[0] == '0')) {
    return ValueType::String;
  }
  if (leading == digits.size()) {
    return parseLong(text) ? ValueType::Long : ValueType::String;
  }
  return std::isfinite(parseDouble(text).value_or(NAN)) ? ValueType::Double : ValueType::String;
}

/// With thousands, a currency, or a sign as accountants, typesetters or East Asian keyboards write it.
/// It goes by bytes, which is near enough to choose a message.
bool isSpelledNumber(std::string_view text) {
  constexpr std::string_view kWideDigits = "０１２３４５６７８９．";
  constexpr std::string_view kMarks = ",'$%€£¥(−\u00A0\u202F";
  const auto isPart = [&](char letter) {
    return std::ranges::any_of(std::array{kDigits, kWideDigits, kMarks, std::string_view(".-) ")},
                               [&](std::string_view parts) { return parts.find(letter) != parts.npos; });
  };
  return std::ranges::all_of(text, isPart) &&
         (text.find(kWideDigits.substr(0, 2)) != text.npos ||
          (text.find_first_of(kDigits) != text.npos &&
           (text.find_first_of(kMarks) != text.npos || text.ends_with('-'))));
}

void keepIfFirst(std::string_view text, std::string& example) {
  if (example.empty()) {
    example = excerpt(text, kMaxKeptBytes);
  }
}

std::string significantDigits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char letter) { return kDigits.find(letter) == std::string_view::npos; });
  digits.erase(0, digits.find_first_not_of('0'));
  return digits.erase(digits.find_last_not_of('0') + 1);
}

/// `number` is the text without any marks but a decimal point.
void keepIfRounded(std::string_view text, std::string_view number, FieldProfile& field) {
  if (number.size() > std::numeric_limits<double>::digits10 + 1 && field.firstRounded.empty() &&
      significantDigits(number) != significantDigits(fmt::format("{}", parseDouble(number).value_or(0)))) {
    keepIfFirst(text, field.firstRounded);
  }
}

bool isGroupedNumber(std::string_view text) {
  std::string swapped(text);
  for (auto& letter : swapped) {
    letter = letter == ',' ? '.' : (letter == '.' ? ',' : letter);
  }
  return text.find(',') != text.npos &&
         typeOfNumberText(withDecimalPoint(swapped).value_or("")) != ValueType::String;
}

void addText(std::string_view text, Scalar::Kind kind, FieldProfile& field) {
  if (field.texts++ == 0) {
    field.firstText = excerpt(text, kMaxKeptBytes);
  }
  field.hasEscapedNull = field.hasEscapedNull || (kind == Scalar::Kind::Cell && text == "\\N");
  if (kind == Scalar::Kind::Text && typeOfNumberText(text) != ValueType::String) {
    ++field.quotedNumbers;
    field.hasFractionInText = field.hasFractionInText || typeOfNumberText(text) == ValueType::Double;
  }
  if (kind == Scalar::Kind::Text && (text == "NaN" || text == "Infinity" || text == "-Infinity")) {
    ++field.nonNumbers;
  }
  if (kind != Scalar::Kind::Cell || !isSpelledNumber(text)) {
    return;
  }
  ++field.spelledNumbers;
  field.commaNumbers += hasDecimalComma(text) ? 1 : 0;
  if (isGroupedNumber(text)) {
    ++field.groupedNumbers;
    keepIfFirst(text, field.firstGrouped);
    std::string number(text);
    std::erase(number, ',');
    keepIfRounded(text, number, field);
    field.hasFractionInText = field.hasFractionInText || text.find('.') != text.npos;
    field.hasSecondGroup = field.hasSecondGroup || text.find(',') != text.rfind(',');
  }
}

void keepIfHashIsLow(std::string_view text, FieldProfile& field) {
  auto& values = field.values;
  if (const auto hash = checksum(text); values.size() < kMaxKeptValues || hash <= values.rbegin()->first) {
    auto& [kept, count] = values[hash];
    if (count++ == 0) {
      kept = excerpt(text, kMaxKeptBytes);
    }
  }
  if (values.size() > kMaxKeptValues) {
    values.erase(std::prev(values.end()));
  }
}

bool isWideWhole(std::string_view text) {
  constexpr std::int64_t kLargestExact = std::int64_t{1} << 53;
  const auto whole = text.size() > 15 ? parseLong(text).value_or(0) : 0;
  return whole > kLargestExact || whole < -kLargestExact;
}

void addFraction(std::string_view text, std::string_view number, FieldProfile& field) {
  ++field.fractions;
  field.wholesWithPoint += text[text.find_last_not_of('0')] == '.' ? 1 : 0;
  if (mayHaveThousandsPoint(text)) {
    ++field.likeThousands;
    keepIfFirst(text, field.firstLikeThousands);
  }
  keepIfRounded(text, number, field);
}

}  // namespace

void FieldProfile::add(const Scalar& item, bool isPastSample) {
  if (isPastSample &&
      texts > wholes + fractions + spelledNumbers + quotedNumbers + nonNumbers + kMaxKeptValues) {
    return;
  }
  const auto text = trim(item.text);
  if (item.kind == Scalar::Kind::Null || (item.kind == Scalar::Kind::Cell && text.empty())) {
    return;
  }
  if (!isPastSample || wholes + fractions + texts < kMaxKeptValues) {
    keepIfHashIsLow(text, *this);
  }
  const bool mayBeNumber = item.kind == Scalar::Kind::Number || item.kind == Scalar::Kind::Cell;
  auto found = mayBeNumber ? typeOfNumberText(text) : ValueType::String;
  std::string respelled;
  if (item.kind == Scalar::Kind::CommaCell && !mayBeIpAddress(text)) {
    respelled = withDecimalPoint(text).value_or("");
    found = typeOfNumberText(respelled);
    if (found != ValueType::String && text.find('.') != text.npos) {
      keepIfFirst(text, firstGrouped);
    }
  }
  if (found == ValueType::Long) {
    ++wholes;
    hasWideWhole = hasWideWhole || isWideWhole(text);
  } else if (found == ValueType::Double) {
    addFraction(text, respelled.empty() ? text : respelled, *this);
  } else {
    addText(text, item.kind, *this);
  }
}

ValueType FieldProfile::type() const {
  const bool hasDoubles = fractions + nonNumbers > 0;
  if (texts > nonNumbers || hasLists || wholes + fractions == 0 || (hasWideWhole && hasDoubles)) {
    return ValueType::String;
  }
  return hasDoubles ? ValueType::Double : ValueType::Long;
}

}  // namespace henge
