// What callers and datasources have used of the limits. Not thread-safe.
#pragma once

#include <variant>

#include "base/clock.hpp"
#include "storage/policy/limits.hpp"

namespace henge {

class Allowances {
 public:
  /// Past this, those that are nearest to whole are forgotten. One with a running query never is.
  static constexpr std::size_t kMostKept = 50'000;

  struct Key {
    std::string limit;
    // Null where the allowance is shared.
    std::optional<std::string> caller{};
    std::optional<std::string> datasource{};

    friend auto operator<=>(const Key&, const Key&) = default;
  };

  /// What a running query holds of the limits on concurrency.
  using Places = std::vector<Key>;

  struct Refusal {
    std::string reason;
    Millis retryAfter;
  };

  /// Takes from every allowance that covers the query, or from none.
  [[nodiscard]] std::variant<Places, Refusal> take(const QueryLimits& limits, const std::string& caller,
                                                   const std::set<std::string>& datasources, SteadyTime now);
  void giveBack(const Places& places);

  /// Whether a query was refused for want of one of them, and none has come free since.
  [[nodiscard]] bool areWanted(const Places& places) const;

  [[nodiscard]] std::size_t size() const { return uses_.size(); }

 private:
  using Micros = std::chrono::microseconds;

  struct Use {
    std::int64_t running = 0;
    bool isWanted = false;
    /// What `wholeAt` was counted by. A limit whose rate is changed starts afresh.
    QueryRate rate{};
    /// When all of the burst is back.
    Micros wholeAt{};
  };

  std::optional<Refusal> refusalBy(const Key& key, const QueryLimit& limit, Micros now);
  void forgetSome(Micros now);

  std::map<Key, Use> uses_;
  std::size_t sizeAtNextSweep_ = 0;
};

}  // namespace henge
