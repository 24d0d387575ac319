// The aggregators that use HyperLogLog: cardinality, hyperUnique, HLLSketchBuild and HLLSketchMerge.

#include <cmath>

#include <xxhash.h>

#include "query/aggregators/distinct_values.hpp"
#include "query/aggregators/families.hpp"
#include "query/aggregators/hashed_column.hpp"
#include "query/aggregators/sketch_accumulator.hpp"
#include "query/aggregators/sketches/hyper_log_log.hpp"
#include "query/aggregators/sketches/mix_bits.hpp"
#include "query/expression/utf16.hpp"
#include "query/order/concatenate.hpp"

namespace henge {
namespace {

using HllAggregator = SketchAggregator<HyperLogLog>;

constexpr AggregatorOption kByRowOption{"byRow"};
constexpr std::array<std::string_view, 2> kEncodings{"utf16le", "utf8"};
constexpr AggregatorOption kEncodingOption{
    .name = "stringEncoding", .kind = AggregatorOption::Kind::Choice, .choices = kEncodings};

std::uint64_t uniqueHashOfLong(std::int64_t number) {
  return mixBits(static_cast<std::uint64_t>(number));
}

std::uint64_t uniqueHashOfDouble(double number) {
  return mixBits(mixBits(std::bit_cast<std::uint64_t>(number)));
}

/// A number and its text hash alike, so a value counts once though its column's type differs between
/// segments.
std::uint64_t uniqueHashOfText(std::string_view text) {
  if (const auto whole = integerSpelledBy(text)) {
    return uniqueHashOfLong(*whole);
  }
  const auto number = text.find('.') == std::string_view::npos ? std::nullopt : parseDouble(text);
  return number && formatFloating(*number) == text ? uniqueHashOfDouble(*number)
                                                   : XXH3_64bits(text.data(), text.size());
}

std::uint64_t hllHashOfUtf16(std::string_view text) {
  const auto units = expression::toUtf16(text);
  return HyperLogLog::hashOf(asBytes(std::span(units)));
}

AggregatorPtr makeHll(const AggregatorSpec& spec, StateKind kind, std::int64_t lgK,
                      HllAggregator::Bind bind) {
  const bool rounds = optionOf(spec, kRoundOption) != 0;
  const auto estimate = [rounds](const HyperLogLog& sketch) {
    return rounds ? Value(truncateToLong(std::round(sketch.estimate()))) : Value(sketch.estimate());
  };
  return std::make_shared<HllAggregator>(
      SketchRule<HyperLogLog>{kind, HyperLogLog(lgK), rounds ? ValueType::Long : ValueType::Double, estimate},
      std::move(bind));
}

AggregatorPtr makeHyperUnique(const AggregatorSpec& spec) {
  const auto bind = [byRow = optionOf(spec, kByRowOption) != 0](std::span<const ColumnPtr> fields) {
    std::vector<ColumnPtr> hashed;
    hashed.reserve(fields.size());
    for (const auto& field : fields) {
      hashed.push_back(hashColumn(field, {uniqueHashOfLong, uniqueHashOfDouble, uniqueHashOfText, false}));
    }
    return byRow ? combineHashes(std::move(hashed)) : poolHashes(std::move(hashed));
  };
  return makeHll(spec, StateKind::HyperUnique, kHyperUniqueLgK, bind);
}

AggregatorPtr makeHllSketch(const AggregatorSpec& spec) {
  const bool isUtf8 = kEncodings.at(optionOf(spec, kEncodingOption)) == "utf8";
  const auto hasher = dataSketchesHasher<HyperLogLog::hashOf>(isUtf8 ? HyperLogLog::hashOf : hllHashOfUtf16);
  const auto bind = [hasher, name = spec.name,
                     onlyMerges = spec.function == "HLLSketchMerge"](std::span<const ColumnPtr> fields) {
    if (onlyMerges && !isOnlyNullText(*fields[0])) {
      fail(ErrorKind::InvalidInput, "The HLLSketchMerge [{}] reads a {} column, but takes only HLL sketches",
           excerpt(name), typeName(fields[0]->type()));
    }
    return hashColumn(fields[0], hasher);
  };
  return makeHll(spec, StateKind::Hll, optionOf(spec, kLgKOption), bind);
}

}  // namespace

Choices<AggregatorFunction> hyperLogLogAggregators() {
  const AggregatorFunction sketch{.inputType = ValueType::String,
                                  .make = makeHllSketch,
                                  .takesStates = true,
                                  .storedType = kHllSketchType,
                                  .combiner = "HLLSketchMerge",
                                  .options = {kLgKOption, kRoundOption, kEncodingOption}};
  return {{"cardinality",
           {.inputType = ValueType::String,
            .make = makeHyperUnique,
            .storedType = kHyperUniqueType,
            .combiner = "hyperUnique",
            .options = {kByRowOption, kRoundOption}}},
          {"hyperUnique",
           {.inputType = ValueType::String,
            .make = makeHyperUnique,
            .takesStates = true,
            .storedType = kHyperUniqueType,
            .options = {kInputIsHyperUniqueOption, kRoundOption}}},
          {"HLLSketchBuild", sketch},
          {"HLLSketchMerge", sketch}};
}

}  // namespace henge
