#include "apps/http/monitoring/metrics/query_meter.hpp"

#include "apps/http/monitoring/audit/records.hpp"

namespace henge::http {
namespace {

constexpr Metric kQueries{"henge_queries_total", Metric::Type::Counter, "Queries that this node was sent."};
constexpr Metric kQuerySeconds{"henge_query_duration_seconds", Metric::Type::Histogram,
                               "From a query's arrival to the end of its answer."};
constexpr Metric kQueryBytes{"henge_query_answer_bytes_total", Metric::Type::Counter, "Bytes of answers."};

constexpr const char* kUnknownLabel = "(unknown)";
constexpr std::size_t kMaxUnchecked = 1000;
constexpr std::size_t kMaxUncheckedNameBytes = kKiB;
constexpr Millis kCheckPatience = 2s;

}  // namespace

void QueryMeter::Tally::add(const Tally& other) {
  for (const auto& [key, count] : other.queries) {
    queries[key] += count;
  }
  std::ranges::transform(buckets, other.buckets, buckets.begin(), std::plus());
  seconds += other.seconds;
  bytes += other.bytes;
}

QueryMeter::Tally& QueryMeter::tallyOf(const std::set<std::string>& datasources) {
  if (datasources.size() != 1) {
    return tallies_[datasources.empty() ? "(none)" : "(several)"];
  }
  const auto& name = *datasources.begin();
  if (const auto known = tallies_.find(name); known != tallies_.end()) {
    return known->second;
  }
  if (!std::exchange(isCheckDue_, true)) {
    gateway_.after(Actor::kRetryPause, [this] { checkNames([this] { isCheckDue_ = false; }); });
  }
  const bool hasRoom = unchecked_.size() < kMaxUnchecked && name.size() <= kMaxUncheckedNameBytes;
  return hasRoom || unchecked_.contains(name) ? unchecked_[name] : tallies_[kUnknownLabel];
}

void QueryMeter::count(const QueryRecord& query) {
  // No broker here knows these.
  if (query.answeredBy.starts_with("cluster=") && !query.failure && query.datasources.size() == 1 &&
      tallies_.size() < kMaxUnchecked && query.datasources.begin()->size() <= kMaxUncheckedNameBytes) {
    tallies_.try_emplace(*query.datasources.begin());
  }
  auto& tally = tallyOf(query.datasources);
  const auto seconds = std::chrono::duration<double>(query.duration).count();
  // A query's type is read in any letter case.
  ++tally.queries[{lowerCase(query.type), outcomeOf(query.failure)}];
  ++tally.buckets.at(std::ranges::lower_bound(kBucketSeconds, seconds) - kBucketSeconds.begin());
  tally.seconds += seconds;
  tally.bytes += query.bytes;
}

void QueryMeter::checkNames(const std::function<void()>& then) {
  auto broker = attempt([&] { return gateway_.broker(); });
  if (unchecked_.empty() || !broker.ok()) {
    then();
    return;
  }
  const auto listed = [this, then](Result<Descriptions> known) {
    if (known.ok()) {
      for (const auto& [name, tally] : std::exchange(unchecked_, {})) {
        tallies_[known.value().datasources.contains(name) || tallies_.contains(name) ? name : kUnknownLabel]
            .add(tally);
      }
    }
    then();
  };
  gateway_.request(broker.value(), DescribeDatasources{std::set<std::string>(), kCheckPatience}, listed,
                   kCheckPatience);
}

void QueryMeter::report(Metrics& metrics) const {
  for (const auto& [name, tally] : tallies_) {
    const Metrics::Labels labels{{"datasource", name}};
    for (const auto& [key, count] : tally.queries) {
      metrics.add(kQueries, {labels[0], {"type", key.first}, {"outcome", std::string(key.second)}}, count);
    }
    std::uint64_t within = 0;
    for (std::size_t bucket = 0; bucket < tally.buckets.size(); ++bucket) {
      within += tally.buckets.at(bucket);
      auto bound = bucket < kBucketSeconds.size() ? fmt::format("{}", kBucketSeconds.at(bucket)) : "+Inf";
      metrics.add(kQuerySeconds, {labels[0], {"le", std::move(bound)}}, within, "_bucket");
    }
    metrics.add(kQuerySeconds, labels, tally.seconds, "_sum");
    metrics.add(kQuerySeconds, labels, within, "_count");
    metrics.add(kQueryBytes, labels, tally.bytes);
  }
}

}  // namespace henge::http
