#include "query/aggregate/aggregator.hpp"
#include "query/engine/operators.hpp"
#include "query/order/held_bytes.hpp"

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
  void consume(Rows rows) override {
    memory().grow(bytesToHold(rows.table));
    tables_.push_back(std::move(rows.table));
  }

  std::optional<std::vector<Table>> produce() override {
    if (std::exchange(filled_, true)) {
      return std::nullopt;
    }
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

  [[nodiscard]] Buffer<std::int64_t> emptyBuckets(Intervals covered) const {
    Buffer<std::int64_t> occupied;
    for (const auto& table : tables_) {
      std::ranges::unique_copy(table.find(kBucketColumn)->readAll().longs, std::back_inserter(occupied));
    }
    std::ranges::sort(occupied);

    const TimeBuckets buckets(step_.granularity);
    Buffer<std::int64_t> starts;
    std::optional<Timestamp> last;
    auto wanted = step_.bucketsWanted.value_or(UINT64_MAX);
    if (step_.latestFirst) {
      std::ranges::reverse(covered);
    }
    for (auto rest : covered) {
      while (!rest.empty() && wanted > 0) {
        const auto bucket = buckets.bucketOf(step_.latestFirst ? rest.end - 1ms : rest.start);
        rest = step_.latestFirst ? Interval{rest.start, bucket.start} : Interval{bucket.end, rest.end};
        if (std::exchange(last, bucket.start) == bucket.start) {
          continue;
        }
        --wanted;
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
      }
    }
    return starts;
  }

  Table emptyRows(std::size_t count) {
    memory().grow(count * (step_.aggregators.size() + 1) * sizeof(std::int64_t));
    Table table{count};
    table.set(kFilledColumn, constantColumn(std::int64_t{1}, ValueType::Long, count));
    for (const auto& aggregator : step_.aggregators) {
      const auto function = makeAggregator(aggregator);
      const auto untouched = function->makeAccumulator(true);
      untouched->resize(1);
      const std::array<std::uint32_t, 1> group{};
      const Buffer<std::uint32_t> repeated(count, 0);
      table.set(aggregator.name, copyRows(*untouched->results(group), repeated));
      if (aggregator.keepsState) {
        table.set(stateColumnOf(aggregator.name), copyRows(*untouched->states(group), repeated));
      }
    }
    return table;
  }

  const FillBuckets& step_;
  const QueryState& state_;
  std::vector<Table> tables_;
  bool filled_ = false;
};

}  // namespace

OperatorPtr makeOperator(const FillBuckets& step, OperatorPtr input, QueryState& state) {
  return std::make_unique<FillBucketsOperator>(step, std::move(input), state);
}

}  // namespace henge
