// Counts the queries that a gateway has served. Callers can name any datasource, so a name becomes a label
// only once a broker has said that it exists. Use it only on the gateway's thread.
#pragma once

#include "apps/http/inquiry.hpp"
#include "apps/http/monitoring/metrics/metrics.hpp"

namespace henge::http {

class QueryMeter {
 public:
  explicit QueryMeter(Gateway& gateway) : gateway_(gateway) {}

  void count(const QueryRecord& query);
  /// Calls `then` once the queries so far are under their labels, unless no broker answers.
  void checkNames(const std::function<void()>& then);
  void report(Metrics& metrics) const;

 private:
  static constexpr std::array kBucketSeconds{0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 5.0, 30.0};

  struct Tally {
    /// By type and outcome.
    std::map<std::pair<std::string, std::string_view>, std::uint64_t> queries{};
    /// Each without those before it. The last has no bound.
    std::array<std::uint64_t, kBucketSeconds.size() + 1> buckets{};
    double seconds = 0;
    std::uint64_t bytes = 0;

    void add(const Tally& other);
  };

  Tally& tallyOf(const std::set<std::string>& datasources);

  Gateway& gateway_;
  /// By label.
  std::map<std::string, Tally> tallies_;
  /// By name.
  std::map<std::string, Tally> unchecked_;
  bool isCheckDue_ = false;
};

}  // namespace henge::http
