// Rounding to decimal places, and sizes for people to read.
#include <cfloat>
#include <cmath>

#include "base/text.hpp"
#include "query/expression/decimal.hpp"
#include "query/expression/families/operands.hpp"

namespace henge::expression {
namespace {

using enum ValueType;

constexpr auto kPowersOfTen = [] {
  std::array<std::uint64_t, 20> powers{1};
  for (std::size_t at = 1; at < powers.size(); ++at) {
    powers[at] = 10 * powers[at - 1];
  }
  return powers;
}();

std::uint64_t magnitudeOf(std::int64_t number) {
  return number < 0 ? wrappingNegate(number) : number;
}

std::int64_t roundLong(std::int64_t number, std::int64_t places) {
  if (places >= 0 || places <= -std::ssize(kPowersOfTen)) {
    return places >= 0 ? number : 0;
  }
  const auto unit = kPowersOfTen[-places];
  const auto magnitude = static_cast<std::int64_t>((magnitudeOf(number) + (unit / 2)) / unit * unit);
  return number < 0 ? wrappingNegate(magnitude) : magnitude;
}

double roundDouble(double number, std::int64_t places) {
  number = std::isnan(number) ? 0 : std::clamp(number, -DBL_MAX, DBL_MAX);
  // Adding zero turns -0.0 into 0.0.
  if (places >= 0 && places < std::ssize(kPowersOfTen)) {
    // Only near a tie can the product's error matter, and only there are the digits needed.
    const auto scale = static_cast<double>(kPowersOfTen[places]);
    const auto scaled = number * scale;
    const auto nearest = std::round(scaled);
    if (places == 0 || (std::abs(scaled) < 1e12 && std::abs(scaled - nearest) < 0.499)) {
      return (nearest / scale) + 0.0;
    }
  }
  const auto rounded = Decimal(number).rounded(std::clamp<std::int64_t>(places, INT32_MIN, INT32_MAX));
  return std::copysign(rounded.toDouble(), number) + 0.0;
}

std::int64_t truncateLong(std::int64_t number, std::int64_t places) {
  if (places >= 0 || places <= 1 - std::ssize(kPowersOfTen)) {
    return places >= 0 ? number : 0;
  }
  return number - (number % static_cast<std::int64_t>(kPowersOfTen[-places]));
}

/// By way of rounding, which goes by the digits: a product would make 0.29 into 0.28.
double truncateDouble(double number, std::int64_t places) {
  const auto nearest = roundDouble(number, places);
  if (std::abs(nearest) > std::abs(number)) {
    return roundDouble(nearest - std::copysign(std::pow(10.0, -static_cast<double>(places)), number), places);
  }
  return std::isfinite(number) ? nearest : number;
}

template <auto OfLong, auto OfDouble>
void roundNumbers(Vector& values, const Vector& places, Frame& /*frame*/) {
  std::transform(values.longs.begin(), values.longs.end(), places.longs.begin(), values.longs.begin(),
                 OfLong);
  std::transform(values.doubles.begin(), values.doubles.end(), places.longs.begin(), values.doubles.begin(),
                 OfDouble);
}

/// Text is an error only where it is not null, since a column of only nulls may be stored as text.
NodePtr numberOrRefusal(const Call& call) {
  auto number = call.scalar(0);
  if (isNumeric(number->type())) {
    return number;
  }
  return call.rowWise(Long, {std::move(number)}, [](const Row& row) -> Value {
    fail(ErrorKind::InvalidInput, "needs a number, not {}", typeName(row.type(0)));
  });
}

template <auto OfLong, auto OfDouble>
NodePtr bindRound(const Call& call) {
  const auto number = numberOrRefusal(call);
  const auto places = call.size() > 1 ? call.as(1, Long) : constantNode(std::int64_t{0}, Long);
  return numberWise({number->type()}, {number, places}, roundNumbers<OfLong, OfDouble>);
}

std::string readableSize(std::int64_t size, std::int64_t places, std::uint64_t base, std::string_view unit) {
  auto magnitude = magnitudeOf(size);
  if (magnitude < base) {
    return fmt::format("{} {}", size, unit);
  }
  std::size_t prefix = 0;
  auto scaled = static_cast<double>(magnitude) / base;
  for (; magnitude >= base * base; ++prefix) {
    magnitude /= base;
    // Druid drops the remainder at each decimal step.
    scaled = (base == 1000 ? static_cast<double>(magnitude) : scaled) / base;
  }
  return fmt::format("{}{} {}{}{}", size < 0 ? "-" : "", Decimal(scaled).fixed(places), "KMGTPE"[prefix],
                     base == 1000 ? "" : "i", unit);
}

Function sizeFormat(std::string_view name, std::uint64_t base, std::string_view unit) {
  const auto format = [=](const Row& row) -> Value {
    if (row.integer(1) < 0 || row.integer(1) > 3) {
      fail(ErrorKind::InvalidInput, "the precision must be from 0 to 3, not {}", row.integer(1));
    }
    return std::string(trim(readableSize(row.integer(0), row.integer(1), base, unit)));
  };
  return {name, {1, 2}, [format](const Call& call) {
            const auto places = call.size() > 1 ? call.as(1, Long) : constantNode(std::int64_t{2}, Long);
            return call.rowWise(String, {castTo(numberOrRefusal(call), Long), places}, format);
          }};
}

}  // namespace

Functions roundingFunctions() {
  return {
      {"round", {1, 2}, bindRound<roundLong, roundDouble>},
      internal({"truncate", {1, 2}, bindRound<truncateLong, truncateDouble>}),
      sizeFormat("human_readable_binary_byte_format", 1024, "B"),
      sizeFormat("human_readable_decimal_byte_format", 1000, "B"),
      sizeFormat("human_readable_decimal_format", 1000, ""),
  };
}

}  // namespace henge::expression
