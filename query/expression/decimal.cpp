#include "query/expression/decimal.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "base/value.hpp"

namespace henge::expression {

Decimal::Decimal(double number) {
  std::array<char, 32> buffer{};
  const std::string_view text(
      buffer.data(),
      std::to_chars(buffer.begin(), buffer.end(), std::abs(number), std::chars_format::scientific).ptr);
  const auto power = text.find('e');
  digits_ = text.substr(0, power);
  std::erase(digits_, '.');
  point_ = *parseLong(text.substr(power + 1)) + 1;
}

Decimal Decimal::rounded(std::int64_t places) const {
  const auto kept = point_ + places;
  auto result = *this;
  auto& digits = result.digits_;
  if (kept >= std::ssize(digits)) {
    return result;
  }
  if (kept < 0 || digits[kept] < '5') {
    digits.resize(std::max<std::int64_t>(kept, 0));
    return digits.empty() ? Decimal(0) : result;
  }
  digits.resize(kept);
  digits.resize(digits.find_last_not_of('9') + 1);
  if (digits.empty()) {
    digits = "0";
    ++result.point_;
  }
  ++digits.back();
  return result;
}

double Decimal::toDouble() const {
  return parseDouble(fmt::format("0.{}e{}", digits_, point_)).value_or(INFINITY);
}

std::string Decimal::fixed(std::int64_t places) const {
  const auto number = rounded(places);
  std::string text;
  for (auto at = std::min<std::int64_t>(number.exponent(), 0); at < number.point_ + places; ++at) {
    text.append(at == number.point_ ? "." : "");
    text += at >= 0 && at < std::ssize(number.digits_) ? number.digits_[at] : '0';
  }
  return text;
}

std::string Decimal::scientific(std::int64_t places) const {
  auto mantissa = rounded(places - exponent());
  const auto power = mantissa.exponent();
  mantissa.point_ = 1;
  return fmt::format("{}e{:+03}", mantissa.fixed(places), power);
}

}  // namespace henge::expression
