// What a statement's catalog is made from, gathered from the roles that know it.
#pragma once

#include "apps/http/gateway.hpp"
#include "query/sql/system/system_tables.hpp"

namespace henge::http {

/// What the statement's tables do not need is left empty.
struct ClusterFacts {
  Descriptions descriptions{};
  std::vector<NodeInfo> nodes{};
  SegmentList segments{};
  std::map<StreamKey, LiveRows> liveRows{};
  std::vector<ListedTask> tasks{};
  std::vector<SupervisorReport> supervisors{};
  bool showsServers = true;

  /// Forgets what the caller may not see, but for the columns of a `target` that they may write.
  void restrictTo(const Caller& caller, std::string_view target);
};

/// Calls `then` once, with the first failure if there is one, and perhaps at once.
void gatherFacts(Gateway& gateway, const Ref<BrokerProtocol>& broker, const sql::NamedTables& named,
                 Millis timeout, Callback<ClusterFacts> then);

/// Its work grows with the cluster, so it is not for the gateway's thread.
sql::Catalog catalogOf(const ClusterFacts& facts, const sql::NamedTables& named);

}  // namespace henge::http
