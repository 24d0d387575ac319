// Runs the policy's feeds for one node. Use it only on the gateway's thread.
//
//   scrape, audit log --> backlog of parcels --> FeedTarget, one parcel at a time
#pragma once

#include "apps/http/gateway.hpp"
#include "apps/http/monitoring/metrics/metrics.hpp"

namespace henge::http {

class Feeds {
 public:
  explicit Feeds(Gateway& gateway) : gateway_(gateway) {}

  /// A feed keeps its backlog unless it is to have other records.
  void follow(const Policy& policy);
  [[nodiscard]] bool wantAudit() const;
  void addAudit(const std::vector<std::string>& records);
  void report(Metrics& metrics) const;

 private:
  class Run;

  Gateway& gateway_;
  std::map<std::string, std::shared_ptr<Run>> runs_;
};

}  // namespace henge::http
