// One query, from its arrival to its outcome, whether native, SQL or JDBC. No plan reaches a broker
// without passing admit(). Use it only on the gateway's thread; it may go on any.
#pragma once

#include "apps/http/gateway.hpp"
#include "storage/policy/blocks.hpp"
#include "storage/policy/routes.hpp"

namespace henge::http {

struct QueryRecord {
  CallerPtr caller;
  /// "sql", "jdbc", "sampler", or a native query's type; "native" if that could not be read.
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
  /// "pool=NAME; node=ID" or "cluster=NAME". Empty if the query was sent nowhere.
  std::string answeredBy{};
  /// The values of the first question marks, as a JSON list. Empty if there are none.
  std::string parameters{};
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

  /// Searches the text for the blocks' patterns, so that admit() need not. On any thread, while no other
  /// uses this.
  void matchText();

  /// Runs `work`, which reads or plans the query, as a Preparation. On any thread, while no other uses this.
  void prepare(const std::function<void()>& work, std::stop_token cancellation = {},
               SteadyTime deadline = SteadyTime::max());

  /// Throws Forbidden unless the caller may read all that the plan scans, and no rule blocks the query.
  void admit(const Plan& plan);
  /// The same, for a statement that a task or another cluster will plan.
  void admit(DatasourceReads reads);

  /// Of the record's datasources. Null if no rule routes them. Throws unless the caller may read them and one
  /// cluster has them all.
  [[nodiscard]] const RouteRule* route() const;

  /// Counts the query against the limits, or throws TooMany. `stop` is called if it loses its place by a
  /// cancellation or the timeout. `cluster` is that to which it is forwarded, if any.
  void takePlace(Millis timeout, std::function<void(const Error&)> stop, std::string cluster = {});
  /// Only needed where the query stops running before it finishes.
  void leavePlace();
  /// Whether a limit has refused another query for want of it.
  [[nodiscard]] bool isPlaceWanted() const;

  /// Says who answered, or when to try again.
  void addHeadersTo(Response& response) const;

  /// Only the first outcome counts.
  void finish(std::optional<Error> failure = std::nullopt);
  /// Leaves no record, for a statement that was only prepared.
  void dismiss() { hasFinished_ = true; }

 private:
  void requireReadRights() const;

  Gateway& gateway_;
  Address gatewayAddress_;
  std::chrono::steady_clock::time_point began_;
  QueryRecord record_;
  /// May be null. A JDBC result keeps its plan beyond the request that began it.
  std::shared_ptr<RequestMemory> memory_;
  bool hasFinished_ = false;
  std::optional<std::set<std::string>> textMatches_;
  /// Its number among the QueryPlaces, or zero.
  std::uint64_t place_ = 0;
  std::optional<Millis> retryAfter_;
};

using InquiryPtr = std::shared_ptr<Inquiry>;

}  // namespace henge::http
