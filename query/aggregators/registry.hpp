// The aggregators, by Druid's names.
#pragma once

#include "base/json_reader.hpp"
#include "query/aggregate/aggregator.hpp"

namespace henge {

/// A whole number, a flag or one of some names, under its name in Druid's JSON and in
/// AggregatorSpec::options.
struct AggregatorOption {
  enum class Kind : std::uint8_t { Flag, Integer, PowerOfTwo, Choice };

  std::string_view name;
  Kind kind = Kind::Flag;
  /// May lie outside the range, to say that the option was not given.
  std::int64_t fallback = 0;
  std::int64_t least = 0;
  std::int64_t most = 1;
  /// The value is a place in these.
  std::span<const std::string_view> choices{};
};

struct AggregatorFunction {
  /// What ingestion parses its field as. Null if it reads none.
  std::optional<ValueType> inputType;
  AggregatorPtr (*make)(const AggregatorSpec& spec);
  /// Whether, given a State column of its kind as input, it merges it.
  bool takesStates = false;
  /// Druid's name for the type of its stored column, unless that is a plain number.
  std::string_view storedType{};
  /// The function that combines what it stored, unless that is itself.
  std::string_view combiner{};
  std::vector<AggregatorOption> options{};
  bool takesTimeColumn = false;
};

/// Those that native queries and metrics can name. SQL has a few more.
const Choices<AggregatorFunction>& aggregatorFunctions();

const AggregatorFunction& functionOf(const AggregatorSpec& spec);

/// As the spec sets it, or else its fallback.
std::int64_t optionOf(const AggregatorSpec& spec, const AggregatorOption& option);

/// As "must be ...", if the option cannot have that value.
std::optional<std::string> problemWithOption(const AggregatorOption& option, std::int64_t value);

/// What segmentMetadata calls the column of such a metric. Empty for a plain number.
std::string storedTypeName(const AggregatorSpec& metric);

/// The aggregator that combines the rows of a stored metric, under the same name.
AggregatorSpec combinerOf(const AggregatorSpec& metric);

}  // namespace henge
