// What a gateway keeps of the requests that it has served. Use it only on the gateway's thread.
//
//   Inquiry --noteQuery--> query meter --> scrape --> /metrics, feeds
//                 +------> audit log ---------------> /henge/v1/audit, feeds
//   changes, refusals -------^
#pragma once

#include "apps/http/monitoring/audit/audit_log.hpp"
#include "apps/http/monitoring/audit/refusals.hpp"
#include "apps/http/monitoring/feeds.hpp"
#include "apps/http/monitoring/metrics/query_meter.hpp"

namespace henge::http {

class Monitor {
 public:
  Monitor(Gateway& gateway, const AuditOptions& options)
      : gateway_(gateway), audit_(std::make_shared<AuditLog>(options)) {}

  void noteDirectory();
  void notePolicy(const Policy& policy);
  void noteQuery(QueryRecord query);
  /// Gives a responder that also notes a refusal, from wherever in the route that comes.
  [[nodiscard]] Responder watch(Responder respond, const Request& request, CallerPtr caller) const;

  /// Gives it its id.
  void record(Shelf shelf, RequestRecord request);
  /// A node without an HTTP port, such as a REPL's, may take its folder with it when it leaves, and so has
  /// the coordinator's node keep the record.
  void recordChange(Shelf shelf, RequestRecord change, const std::function<void()>& then);

  /// For a record of this moment.
  [[nodiscard]] RecordHead head() const { return {gateway_.services().runtime.clock().now(), node_}; }
  [[nodiscard]] const std::shared_ptr<AuditLog>& audit() const { return audit_; }
  [[nodiscard]] Refusals& refusals() { return refusals_; }
  [[nodiscard]] QueryMeter& queryMeter() { return queryMeter_; }
  void report(Metrics& metrics) const;

 private:
  [[nodiscard]] AuditLog::Entry entryOf(Shelf shelf, RequestRecord request) const;

  Gateway& gateway_;
  std::shared_ptr<AuditLog> audit_;
  Refusals refusals_{gateway_};
  QueryMeter queryMeter_{gateway_};
  Feeds feeds_{gateway_};
  std::string node_;
  bool hasHttpPort_ = true;
};

}  // namespace henge::http
