#include "ingest/format/avro/logical_type.hpp"

#include <cmath>
#include <map>

#include <boost/multiprecision/cpp_int.hpp>

#include "base/iso_time.hpp"

namespace henge::avro {
namespace {

/// BigQuery's widest takes half as many.
constexpr std::size_t kMaxDecimalBytes = 64;
constexpr std::int64_t kMaxScale = 150;
constexpr std::int64_t kDaySeconds = 86'400;
constexpr std::int64_t kMaxDays = 10'000'000;

}  // namespace

LogicalType readLogicalType(const JsonField& type) {
  using enum LogicalType::Meaning;
  static const std::map<std::string, LogicalType> kTimes{{"date", {Date, 0}},
                                                         {"time-millis", {TimeOfDay, 3}},
                                                         {"time-micros", {TimeOfDay, 6}},
                                                         {"timestamp-millis", {Instant, 3}},
                                                         {"timestamp-micros", {Instant, 6}},
                                                         {"timestamp-nanos", {Instant, 9}},
                                                         {"local-timestamp-millis", {LocalTime, 3}},
                                                         {"local-timestamp-micros", {LocalTime, 6}},
                                                         {"local-timestamp-nanos", {LocalTime, 9}}};
  const auto name = type.isObject() ? type["logicalType"].textOr("") : "";
  if (name == "decimal") {
    const auto scale = type["scale"].integerOr(0, 0);
    if (scale > kMaxScale) {
      type["scale"].reject(fmt::format("passes the limit of {}", kMaxScale));
    }
    return {Decimal, static_cast<int>(scale)};
  }
  const auto found = kTimes.find(name);
  return found == kTimes.end() ? LogicalType() : found->second;
}

std::string textOfDecimal(std::string_view bytes, int scale) {
  if (bytes.size() > kMaxDecimalBytes) {
    fail(ErrorKind::InvalidInput, "A decimal passes the limit of {} bytes", kMaxDecimalBytes);
  }
  const bool isNegative = !bytes.empty() && (bytes[0] & 0x80) != 0;
  boost::multiprecision::int512_t number = isNegative ? -1 : 0;
  for (const unsigned char byte : bytes) {
    number = number * 256 + byte;
  }
  auto digits = fmt::format("{:0>{}}", abs(number).str(), scale + 1);
  if (scale > 0) {
    digits.insert(digits.size() - scale, ".");
  }
  return (isNegative ? "-" : "") + digits;
}

std::optional<std::string> textOfTime(std::int64_t value, const LogicalType& type) {
  using enum LogicalType::Meaning;
  const auto perSecond = std::llround(std::pow(10, type.scale));
  const auto fraction = ((value % perSecond) + perSecond) % perSecond;
  const auto whole = floorDivide(value, perSecond);
  const auto days = type.meaning == Date ? whole : whole / kDaySeconds;
  if (type.meaning == None || type.meaning == Decimal || days < -kMaxDays || days > kMaxDays) {
    return std::nullopt;
  }
  const auto text = formatTime(fromMillis(whole * (type.meaning == Date ? kDaySeconds : 1) * 1000));
  const auto clock = text.find('T');
  if (type.meaning == Date) {
    return text.substr(0, clock);
  }
  const auto start = type.meaning == TimeOfDay ? clock + 1 : 0;
  return fmt::format("{}.{:0{}}{}", text.substr(start, text.find('.') - start), fraction, type.scale,
                     type.meaning == Instant ? "Z" : "");
}

}  // namespace henge::avro
