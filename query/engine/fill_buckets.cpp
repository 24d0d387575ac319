#include "query/aggregate/aggregator.hpp"
#include "query/engine/operators.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxFilledBuckets = 1'000'000;

class FillBucketsOperator final : public BlockingOperator {
 public:
  FillBucketsOperator(const FillBuckets& step, OperatorPtr input, const QueryState& state)
      : BlockingOperator(std::move(input), state.context, "Filling time buckets"),
        step_(step),
        state_(state) {}

 private:
  void consume(Table table) override {
    memory().grow(table.decodedBytes());
    tables_.push_back(std::move(table));
  }

  std::vector<Table> produce() override {
    const auto covered = state_.extent ? intersect(step_.intervals, {*state_.extent}) : Intervals();
    if (step_.granularity.isAll()) {
      if (tables_.empty() && (step_.evenWithoutData || !covered.empty())) {
        tables_.push_back(emptyRows(1));
      }
    } else if (auto starts = emptyBuckets(covered); !starts.empty()) {
      tables_.push_back(emptyRows(starts.size()));
      tables_.back().set(kBucketColumn, makeColumn({.longs = std::move(starts)}));
    }
    return std::move(tables_);
  }

  [[nodiscard]] Buffer<std::int64_t> emptyBuckets(const Intervals& covered) const {
    Buffer<std::int64_t> occupied;
    for (const auto& table : tables_) {
      std::ranges::unique_copy(table.find(kBucketColumn)->readAll().longs, std::back_inserter(occupied));
    }
    std::ranges::sort(occupied);

    const TimeBuckets buckets(step_.granularity);
    Buffer<std::int64_t> starts;
    auto time = kEternity.start;
    for (const auto& interval : covered) {
      for (time = std::max(time, interval.start); time < interval.end;) {
        const auto bucket = buckets.bucketOf(time);
        if (!std::ranges::binary_search(occupied, toMillis(bucket.start))) {
          starts.push_back(toMillis(bucket.start));
        }
        if (starts.size() > kMaxFilledBuckets) {
          fail(
              ErrorKind::ResourceLimit,
              "The answer has more than {} empty time buckets; use a coarser granularity, shorter intervals, "
              "or skipEmptyBuckets in the context",
              kMaxFilledBuckets);
        }
        time = bucket.end;
      }
    }
    return starts;
  }

  Table emptyRows(std::size_t count) {
    memory().grow(count * (step_.aggregators.size() + 1) * sizeof(std::int64_t));
    Table table{count};
    table.set(kFilledColumn, constantColumn(std::int64_t{1}, ValueType::Long, count));
    for (const auto& aggregator : step_.aggregators) {
      const auto untouched = makeAggregator(aggregator)->makeAccumulator(true);
      untouched->resize(1);
      table.set(aggregator.name, untouched->results(Buffer<std::uint32_t>(count, 0)));
    }
    return table;
  }

  const FillBuckets& step_;
  const QueryState& state_;
  std::vector<Table> tables_;
};

}  // namespace

OperatorPtr makeOperator(const FillBuckets& step, OperatorPtr input, QueryState& state) {
  return std::make_unique<FillBucketsOperator>(step, std::move(input), state);
}

}  // namespace henge
