// The variance of a population and of a sample.

#include "query/aggregators/families.hpp"
#include "query/aggregators/sketch_accumulator.hpp"
#include "query/expression/cast.hpp"

namespace henge {
namespace {

/// Kept around the mean, since a sum of squares loses all precision where values are large and close.
struct Spread {
  using Item = double;

  void add(double value) { add({1, value, 0}); }
  void add(const Spread& other) {
    const auto before = static_cast<double>(count);
    count += other.count;
    const auto distance = other.mean - mean;
    const auto step = distance * (static_cast<double>(other.count) / static_cast<double>(count));
    mean += step;
    squares += other.squares + (before * distance * step);
  }
  void merge(ByteReader& in) { add({in.varint(), in.fixed<double>(), in.fixed<double>()}); }
  void settle() {}
  void write(ByteWriter& out) const {
    out.varint(count);
    out.fixed(mean);
    out.fixed(squares);
  }
  [[nodiscard]] bool isEmpty() const { return count == 0; }
  [[nodiscard]] static std::size_t heapBytes() { return 0; }

  std::uint64_t count = 0;
  double mean = 0;
  /// Of the distances from the mean.
  double squares = 0;
};

template <bool OfSample>
AggregatorPtr makeVariance(const AggregatorSpec& /*spec*/) {
  // As in Druid, a sample of one has 0, not null.
  const auto variance = [](const Spread& all) {
    const auto divisor = OfSample && all.count > 1 ? all.count - 1 : all.count;
    return all.isEmpty() ? Value() : Value(all.squares / static_cast<double>(divisor));
  };
  return std::make_shared<SketchAggregator<Spread>>(
      SketchRule<Spread>{StateKind::Spread, {}, ValueType::Double, variance},
      [](std::span<const ColumnPtr> fields) { return castColumn(fields[0], ValueType::Double); });
}

}  // namespace

Choices<AggregatorFunction> varianceAggregators() {
  return {{"populationVariance", {.inputType = ValueType::Double, .make = makeVariance<false>}},
          {"sampleVariance", {.inputType = ValueType::Double, .make = makeVariance<true>}}};
}

}  // namespace henge
