// Records the requests that were refused for who sent them. Of a flood it records the first, and then how
// many more there were. Use it only on the gateway's thread.
#pragma once

#include <deque>

#include "apps/http/gateway.hpp"
#include "apps/http/monitoring/audit/records.hpp"

namespace henge::http {

/// 401, 403 or 429 if the reply is such a refusal, also in JDBC's form. Else zero.
unsigned refusalStatusOf(const Response& response);

class Refusals {
 public:
  explicit Refusals(Gateway& gateway) : gateway_(gateway) {}

  /// With its status and answer set.
  void note(RequestRecord refusal);
  /// For a query that is recorded as forbidden, so that its reply leaves no second record.
  void expect(const Error& error);
  /// Whether one more of this caller's may be recorded. If not, it is counted.
  bool admit(const CallerPtr& caller, unsigned status);

  /// By status.
  [[nodiscard]] const std::map<unsigned, std::uint64_t>& counts() const { return counts_; }

 private:
  struct Sender {
    std::uint64_t recorded = 0;
    /// Stands for those that were not.
    RequestRecord rest{.count = 0};
  };

  void endPeriod();

  Gateway& gateway_;
  std::map<unsigned, std::uint64_t> counts_{{401, 0}, {403, 0}, {429, 0}};
  /// Messages.
  std::deque<std::string> expected_;
  /// In this period, by address, name and status.
  std::map<std::tuple<std::string, std::string, unsigned>, Sender> senders_;
  std::uint64_t recorded_ = 0;
};

}  // namespace henge::http
