// One query, from its arrival to its outcome, whether native, SQL or JDBC. No plan reaches a broker
// without passing admit(). Use it only on the gateway's thread; it may go on any.
#pragma once

#include "apps/http/gateway.hpp"

namespace henge::http {

struct QueryRecord {
  CallerPtr caller;
  /// "sql", "jdbc", or a native query's type; "native" if that could not be read.
  std::string type;
  /// As it was sent, with any secrets.
  std::shared_ptr<const std::string> text;
  /// The client's, or one that was made up.
  std::string id;
  Timestamp began{};
  std::chrono::microseconds duration{};
  std::set<std::string> datasources{};
  /// Of the answer.
  std::uint64_t bytes = 0;
  /// Null for success.
  std::optional<Error> failure{};
};

class Inquiry {
 public:
  Inquiry(const Call& call, std::string type, std::shared_ptr<const std::string> text);
  Inquiry(const Inquiry&) = delete;
  Inquiry& operator=(const Inquiry&) = delete;
  /// One that has not finished counts as cancelled.
  ~Inquiry();

  [[nodiscard]] Gateway& gateway() const { return gateway_; }
  [[nodiscard]] const Caller& caller() const { return *record_.caller; }
  [[nodiscard]] QueryRecord& record() { return record_; }

  /// Throws Forbidden unless the caller may read all that the plan scans.
  void admit(const Plan& plan);

  /// Only the first outcome counts.
  void finish(std::optional<Error> failure = std::nullopt);
  /// Leaves no record, for a statement that was only prepared.
  void dismiss() { hasFinished_ = true; }

 private:
  Gateway& gateway_;
  Address gatewayAddress_;
  SteadyTime began_;
  QueryRecord record_;
  bool hasFinished_ = false;
};

using InquiryPtr = std::shared_ptr<Inquiry>;

}  // namespace henge::http
