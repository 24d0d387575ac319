// The extraction functions that the expression language has no equal of. All give text.
#include <cmath>

#include "base/codec.hpp"
#include "base/granularity.hpp"
#include "base/iso_time.hpp"
#include "base/time_pattern.hpp"
#include "query/expression/coercion.hpp"
#include "query/expression/number_wise.hpp"
#include "query/expression/precompute.hpp"
#include "query/expression/registry.hpp"
#include "query/filter/regex.hpp"

namespace henge::expression {
namespace {

NodePtr numberOrText(const Call& call) {
  auto subject = call.scalar(0);
  if (subject->type() > ValueType::String) {
    call.reject(fmt::format("cannot read a value of type {}", typeName(subject->type())));
  }
  return subject;
}

class WithValue final : public Node {
 public:
  WithValue(NodePtr value, Lambda use)
      : Node(use.body->shape(), {value, use.body}, use.body->dictionary(), use.variables),
        value_(std::move(value)),
        use_(std::move(use)) {}

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    frame.give(*use_.variables[0], value_->evaluate(frame));
    return use_.body->evaluate(frame);
  }

 private:
  NodePtr value_;
  Lambda use_;
};

/// A value, and a lambda that may read it more than once.
template <bool AsText>
NodePtr bindWithValue(const Call& call) {
  const auto value = AsText ? call.as(0, ValueType::String) : call.scalar(0);
  return std::make_shared<const WithValue>(value, call.lambda(1, {Variable::over(*value)}));
}

/// A text, a pattern, a group, 1 if a text without a match is replaced, and by what.
NodePtr bindRegexExtraction(const Call& call) {
  const auto regex = compileRegex(call.constantText(1).value());
  const auto group = checkedGroup(*regex, std::get<std::int64_t>(call.constant(2)));
  auto extract = [regex, group, replaces = call.constantFlag(3), missing = call.constant(4)](const Row& row) {
    const auto text = row.text(0);
    std::vector<re2::StringPiece> groups(group + 1);
    // A group that took no part in the match is a null pointer, so an empty text must not be one.
    if (row.isNull(0) || !matchRegex(*regex, text.empty() ? "" : text, RE2::UNANCHORED, groups)) {
      return replaces ? missing : row.value(0);
    }
    return groups[group].data() != nullptr ? Value(groups[group].as_string()) : Value();
  };
  return call.rowWise(ValueType::String, {call.as(0, ValueType::String)}, std::move(extract), Nulls::Pass);
}

NodePtr bindLookupOrSame(const Call& call) {
  return call.rowWise(
      ValueType::String, {call.as(0, ValueType::String)}, [table = call.lookup(1)](const Row& row) {
        const auto entry = table.find(row.text(0));
        return Value(std::string(entry ? table.valueAt(*entry).value_or(row.text(0)) : row.text(0)));
      });
}

/// A number, the size of a bucket, and where one starts.
NodePtr bindBucket(const Call& call) {
  const auto size = std::get<double>(call.constant(1));
  const auto offset = std::get<double>(call.constant(2));
  return call.rowWise(ValueType::String, {numberOrText(call)}, [=](const Row& row) -> Value {
    const auto number = convert(row.value(0), ValueType::Double);
    if (isNull(number)) {
      return {};
    }
    // Volatile forbids a fused multiply-add, which would round differently from Java.
    const volatile double distance = std::floor((std::get<double>(number) - offset) / size) * size;
    const auto start = distance + offset;
    const auto whole = truncateToLong(start);
    return static_cast<double>(whole) == start ? std::to_string(whole) : formatFloating(start);
  });
}

/// A text, the pattern that it has, the pattern to give it, and their dialect.
NodePtr bindTimeRewrite(const Call& call) {
  const auto dialect = static_cast<TimePattern::Dialect>(std::get<std::int64_t>(call.constant(3)));
  return call.rowWise(ValueType::String, {call.as(0, ValueType::String)},
                      [from = TimePattern(call.constantText(1).value(), dialect),
                       to = TimePattern(call.constantText(2).value(), dialect)](const Row& row) {
                        const auto time = from.parse(row.text(0));
                        return time ? Value(to.format(*time)) : row.value(0);
                      });
}

NodePtr millisToFormat(const Call& call, bool textIsMillis) {
  auto subject = numberOrText(call);
  if (subject->type() != ValueType::String) {
    return castTo(std::move(subject), ValueType::Long);
  }
  return precompute(
      call.rowWise(ValueType::Long, {std::move(subject)}, [textIsMillis](const Row& row) -> Value {
        const auto millis = textIsMillis ? parseLong(row.text(0)) : std::nullopt;
        return millis ? *millis : toMillis(parseTime(row.text(0)));
      }));
}

/// Floors each time, and repeats the time before for as long as both are written alike. Equal neighbours are
/// formatted only once.
UnaryKernel timesToFormat(const Granularity& granularity, const TimeZone& zone, Millis precision) {
  return [buckets = TimeBuckets(granularity), zone, precision](Vector& times) {
    BucketCursor cursor(buckets);
    Interval alike;
    Timestamp standIn;
    for (auto& millis : times.longs) {
      const auto time = cursor.bucketOf(std::clamp(fromMillis(millis), kEternity.start, kEternity.end)).start;
      if (!alike.contains(time)) {
        const auto local = zone.toLocal(time).time_since_epoch();
        alike.start = time - (local - floorDivide(local.count(), precision.count()) * precision);
        alike.end = alike.start + precision;
        standIn = time;
      }
      millis = toMillis(standIn);
    }
  };
}

/// A time, a pattern or null, a zone, an encoded granularity, and 1 if text stands for milliseconds.
NodePtr bindTimeFormatExtraction(const Call& call) {
  const auto source = call.constantText(1);
  const auto pattern = source ? std::optional(TimePattern(*source)) : std::nullopt;
  const auto zone = TimeZone::named(call.constantText(2).value());
  const bool asMillis = call.constantFlag(4);
  const auto millis = millisToFormat(call, asMillis);
  auto times = numberWise({ValueType::Long}, millis,
                          timesToFormat(codec::decode<Granularity>(call.constantText(3).value()), zone,
                                        pattern ? pattern->precision() : 1ms));
  return call.rowWise(ValueType::String, {std::move(times)},
                      [pattern, zone, asMillis](const Row& row) -> Value {
                        const auto time = fromMillis(row.integer(0));
                        if (pattern) {
                          return pattern->format(time, zone);
                        }
                        return asMillis ? std::to_string(toMillis(time)) : formatTime(time, zone);
                      });
}

}  // namespace

Functions extractionFunctions() {
  return {
      internal({"as_text", {1, 1}, [](const Call& call) { return call.column(0, ValueType::String); }}),
      internal({"with_text", {2, 2}, bindWithValue<true>}),
      internal({"with_value", {2, 2}, bindWithValue<false>}),
      internal({"extract_regex", {5, 5}, bindRegexExtraction}),
      internal({"lookup_or_same", {2, 2}, bindLookupOrSame}),
      internal({"extract_bucket", {3, 3}, bindBucket}),
      internal({"extract_time", {4, 4}, bindTimeRewrite}),
      internal({"extract_time_format", {5, 5}, bindTimeFormatExtraction}),
  };
}

}  // namespace henge::expression
