#include "query/expression/scanner.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "query/expression/utf16.hpp"

namespace henge::expression {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kNameCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$0123456789";

}  // namespace

Scanner::Scanner(std::string_view source) : source_(source) {
  moveTo(0);
}

std::size_t Scanner::endOfAll(std::string_view characters, std::size_t from) const {
  return std::min(source_.find_first_not_of(characters, from), source_.size());
}

void Scanner::moveTo(std::size_t at) {
  at_ = endOfAll(" \t\r\n", at);
}

bool Scanner::take(std::string_view symbol) {
  if (!sees(symbol)) {
    return false;
  }
  moveTo(at_ + symbol.size());
  return true;
}

bool Scanner::takeWord(std::string_view word) {
  return sees(word) && endOfAll(kNameCharacters, at_) == at_ + word.size() && take(word);
}

std::optional<std::string> Scanner::takeName() {
  const auto end = endOfAll(kNameCharacters, at_);
  if (end == at_ || endOfAll(kDigits, at_) > at_) {
    return takeQuoted('"');
  }
  std::string name(source_.substr(at_, end - at_));
  moveTo(end);
  return name;
}

char16_t Scanner::takeCodeUnit() {
  const auto digits = source_.substr(at_ + 2, 4);
  std::uint16_t unit = 0;
  if (std::from_chars(digits.begin(), digits.end(), unit, 16).ptr - digits.begin() != 4) {
    reject("expected four hexadecimal digits after \\u");
  }
  at_ += 6;
  return unit;
}

std::optional<std::string> Scanner::takeQuoted(char quote) {
  static constexpr std::string_view kEscapes = "'\"\\/bfnrt";
  static constexpr std::string_view kEscaped = "'\"\\/\b\f\n\r\t";
  if (!sees({&quote, 1})) {
    return std::nullopt;
  }
  const auto start = at_++;
  std::string text;
  while (!atEnd() && source_[at_] != quote) {
    if (sees("\\u")) {
      std::u16string units;  // a pair of surrogates is one character
      while (sees("\\u")) {
        units += takeCodeUnit();
      }
      text += toUtf8(units);
    } else if (sees("\\") && at_ + 1 < source_.size()) {
      const auto escape = kEscapes.find(source_[at_ + 1]);
      if (escape == std::string_view::npos) {
        reject("unknown escape; a backslash itself is written twice");
      }
      text += kEscaped[escape];
      at_ += 2;
    } else {
      text += source_[at_++];
    }
  }
  if (atEnd()) {
    at_ = start;
    reject("the quote is never closed");
  }
  moveTo(at_ + 1);
  return text;
}

std::optional<std::string> Scanner::takeNumber() {
  auto rest = *this;
  const std::string sign = rest.take("-") ? "-" : "";
  for (const auto* word : {"NaN", "Infinity"}) {
    if (rest.takeWord(word)) {
      *this = rest;
      return word[0] == 'N' ? word : sign + word;
    }
  }
  const auto isAt = [this](std::size_t at, std::string_view any) { return endOfAll(any, at) > at; };
  auto end = endOfAll(kDigits, rest.at_);
  if (end == rest.at_) {
    return std::nullopt;
  }
  if (isAt(end, ".")) {
    end = endOfAll(kDigits, end + 1);
  }
  if (const auto power = end + (isAt(end + 1, "+-") ? 2 : 1); isAt(end, "eE") && isAt(power, kDigits)) {
    end = endOfAll(kDigits, power);
  }
  moveTo(end);
  return sign + std::string(source_.substr(rest.at_, end - rest.at_));
}

void Scanner::expect(std::string_view symbol) {
  if (!take(symbol)) {
    reject(fmt::format("expected [{}]", symbol));
  }
}

void Scanner::reject(std::string_view problem) const {
  fail(ErrorKind::InvalidInput, "Cannot parse the expression at character {}, {}: {}",
       utf16Length(source_.substr(0, at_)) + 1,
       atEnd() ? "its end" : fmt::format("before [{}]", excerpt(source_.substr(at_), 30)), problem);
}

}  // namespace henge::expression
