// Counts, sums, minimums, maximums and folds of bits.

#include <cmath>
#include <limits>
#include <numeric>

#include "query/aggregators/families.hpp"
#include "query/aggregators/totals.hpp"
#include "query/expression/cast.hpp"
#include "segment/kernels.hpp"

namespace henge {
namespace {

// The author of a fold gives its start and its step. As in Java, longs wrap and NaN wins every comparison.

template <class T>
struct Sum {
  static constexpr T kStart = 0;
  static T step(T sum, T value) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(static_cast<std::uint64_t>(sum) + static_cast<std::uint64_t>(value));
    } else {
      return sum + value;
    }
  }
  static T ofAll(std::span<const T> values) { return kernels::sum(values); }
};

template <class T>
struct Min {
  static constexpr T kStart =
      std::is_integral_v<T> ? std::numeric_limits<T>::max() : std::numeric_limits<T>::infinity();
  static T step(T least, T value) { return value < least || std::isnan(value) ? value : least; }
  static T ofAll(std::span<const T> values) { return kernels::extremes(values).first; }
};

template <class T>
struct Max {
  static constexpr T kStart =
      std::is_integral_v<T> ? std::numeric_limits<T>::min() : -std::numeric_limits<T>::infinity();
  static T step(T most, T value) { return value > most || std::isnan(value) ? value : most; }
  static T ofAll(std::span<const T> values) { return kernels::extremes(values).second; }
};

template <class Operation, std::int64_t kIdentity>
struct Bitwise {
  template <class T>
  struct Rule {
    static constexpr T kStart = kIdentity;
    static T step(T bits, T value) { return Operation()(bits, value); }
  };
};

class Count final : public Accumulator {
 public:
  void resize(std::size_t groups) override { counts_.resize(groups); }

  void add(const AggregatorBatch& /*batch*/, GroupNumbers groups) override {
    counts_.add(groups, [](std::size_t) { return 1; });
  }

  void addToOne(const AggregatorBatch& /*batch*/, std::size_t rows, std::uint32_t group) override {
    counts_.add(group, static_cast<std::int64_t>(rows));
  }

  void merge(const Vector& states, const DictionaryPtr& /*dictionary*/, GroupNumbers groups) override {
    counts_.add(groups, [counts = states.longs.data()](std::size_t at) { return counts[at]; });
  }

  void mergeFrom(const Accumulator& other, GroupNumbers otherGroups, GroupNumbers groups) override {
    merge({.longs = static_cast<const Count&>(other).counts_.of(otherGroups)}, nullptr, groups);
  }

  [[nodiscard]] ColumnPtr states(GroupNumbers groups) const override {
    return makeColumn({.longs = counts_.of(groups)});
  }

 private:
  Totals<std::int64_t, Sum<std::int64_t>> counts_;
};

/// Skips nulls, and gives null for a group that has had no value.
template <class T, class Rule, ValueType kResultType>
class Fold final : public Accumulator {
 public:
  explicit Fold(bool groupsMayStayEmpty) : tracksEmpty_(groupsMayStayEmpty) {}

  void resize(std::size_t groups) override {
    totals_.resize(groups);
    empty_.resize(tracksEmpty_ ? groups : 0, 1);
  }

  void add(const AggregatorBatch& batch, GroupNumbers groups) override {
    merge(batch.values, nullptr, groups);
  }

  void merge(const Vector& values, const DictionaryPtr& /*dictionary*/, GroupNumbers groups) override {
    const auto* numbers = valuesOf<T>(values).data();
    const auto* nulls = values.nulls.data();
    if (values.nulls.empty()) {
      totals_.add(groups, [=](std::size_t at) { return numbers[at]; });
    } else {
      totals_.add(groups, [=](std::size_t at) {
        // Indexed, since a branch on nulls is hard to predict.
        return std::array{numbers[at], Rule::kStart}[nulls[at]];
      });
    }
    auto* empty = empty_.data();
    for (std::size_t at = 0, count = tracksEmpty_ ? groups.size() : 0, known = values.nulls.size();
         at < count; ++at) {
      if (empty[groups[at]] != 0 && (at >= known || nulls[at] == 0)) {
        empty[groups[at]] = 0;
      }
    }
  }

  void addToOne(const AggregatorBatch& batch, std::size_t /*count*/, std::uint32_t group) override {
    const auto& values = batch.values;
    const std::span<const T> numbers = valuesOf<T>(values);
    auto total = Rule::kStart;
    if (!values.nulls.empty()) {
      for (std::size_t at = 0; at < numbers.size(); ++at) {
        total = Rule::step(total, values.nulls[at] != 0 ? Rule::kStart : numbers[at]);
      }
    } else if constexpr (requires { Rule::ofAll(numbers); }) {
      total = Rule::step(total, Rule::ofAll(numbers));
    } else {
      total = std::accumulate(numbers.begin(), numbers.end(), total, Rule::step);
    }
    totals_.add(group, total);
    if (tracksEmpty_ && std::ranges::count(values.nulls, 1) < std::ssize(numbers)) {
      empty_[group] = 0;
    }
  }

  void mergeFrom(const Accumulator& other, GroupNumbers otherGroups, GroupNumbers groups) override {
    merge(static_cast<const Fold&>(other).totalsOf(otherGroups), nullptr, groups);
  }

  [[nodiscard]] ColumnPtr states(GroupNumbers groups) const override { return makeColumn(totalsOf(groups)); }

  /// Floats are added as doubles and rounded once, so the result does not depend on the order of rows.
  [[nodiscard]] ColumnPtr results(GroupNumbers groups) const override {
    auto results = totalsOf(groups);
    results.type = kResultType;
    if constexpr (kResultType == ValueType::Float) {
      std::ranges::transform(results.doubles, results.doubles.begin(), roundToFloat);
    }
    return makeColumn(std::move(results));
  }

  [[nodiscard]] ColumnPtr stored(GroupNumbers groups) const override { return results(groups); }

 private:
  [[nodiscard]] Vector totalsOf(GroupNumbers groups) const {
    Vector totals{.type = std::is_integral_v<T> ? ValueType::Long : ValueType::Double};
    valuesOf<T>(totals) = totals_.of(groups);
    if (tracksEmpty_) {
      totals.nulls = gather(empty_, groups);
    }
    return totals;
  }

  bool tracksEmpty_;
  Totals<T, Rule> totals_;
  Buffer<std::uint8_t> empty_;
};

class CountAggregator final : public Aggregator {
 public:
  CountAggregator()
      : Aggregator({.bytesPerGroup = sizeof(std::int64_t), .isFixedSize = true, .countsRows = true}) {}

  [[nodiscard]] std::unique_ptr<Accumulator> makeAccumulator(bool /*groupsMayStayEmpty*/) const override {
    return std::make_unique<Count>();
  }
};

template <template <class> class Rule, ValueType kType>
class FoldAggregator final : public Aggregator {
 public:
  using T = std::conditional_t<kType == ValueType::Long, std::int64_t, double>;

  FoldAggregator() : Aggregator({.bytesPerGroup = sizeof(T) + 1, .isFixedSize = true}) {}

  [[nodiscard]] ColumnPtr bindInput(ColumnPtr input) const override {
    return castColumn(std::move(input), kType);
  }

  [[nodiscard]] std::unique_ptr<Accumulator> makeAccumulator(bool groupsMayStayEmpty) const override {
    return std::make_unique<Fold<T, Rule<T>, kType>>(groupsMayStayEmpty);
  }
};

template <template <class> class Rule, ValueType kType>
AggregatorFunction foldFunction() {
  return {.inputType = kType, .make = [](const AggregatorSpec&) -> AggregatorPtr {
            return std::make_shared<FoldAggregator<Rule, kType>>();
          }};
}

AggregatorPtr makeCount(const AggregatorSpec& /*spec*/) {
  return std::make_shared<CountAggregator>();
}

}  // namespace

Choices<AggregatorFunction> foldAggregators() {
  using enum ValueType;
  return {
      {"count", {.inputType = std::nullopt, .make = makeCount, .combiner = "longSum"}},
      {"longSum", foldFunction<Sum, Long>()},
      {"longMin", foldFunction<Min, Long>()},
      {"longMax", foldFunction<Max, Long>()},
      {"floatSum", foldFunction<Sum, Float>()},
      {"floatMin", foldFunction<Min, Float>()},
      {"floatMax", foldFunction<Max, Float>()},
      {"doubleSum", foldFunction<Sum, Double>()},
      {"doubleMin", foldFunction<Min, Double>()},
      {"doubleMax", foldFunction<Max, Double>()},
  };
}

Choices<AggregatorFunction> bitAggregators() {
  return {
      {"bitAnd", foldFunction<Bitwise<std::bit_and<>, -1>::Rule, ValueType::Long>()},
      {"bitOr", foldFunction<Bitwise<std::bit_or<>, 0>::Rule, ValueType::Long>()},
      {"bitXor", foldFunction<Bitwise<std::bit_xor<>, 0>::Rule, ValueType::Long>()},
  };
}

}  // namespace henge
