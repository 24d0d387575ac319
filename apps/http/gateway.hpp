// The actor behind a node's HTTP port. It serves every route, by asking the role that owns the answer.
#pragma once

#include "actors/services.hpp"
#include "apps/http/access/options.hpp"
#include "apps/http/avatica/limits.hpp"
#include "apps/http/call.hpp"
#include "apps/http/monitoring/options.hpp"

namespace henge {
class TopicWriters;
}

namespace henge::http {

namespace avatica {
class Connections;
}

class Guard;
class Monitor;
class PushIntake;
class PushLeaders;
class Traffic;

std::vector<Route> queryRoutes();
std::vector<Route> sqlRoutes();
std::vector<Route> jdbcRoutes();
std::vector<Route> datasourceRoutes();
std::vector<Route> taskRoutes();
std::vector<Route> workerRoutes();
std::vector<Route> uploadRoutes();
std::vector<Route> samplerRoutes();
std::vector<Route> sqlTaskRoutes();
std::vector<Route> compactionRoutes();
std::vector<Route> ruleRoutes();
std::vector<Route> segmentRoutes();
std::vector<Route> supervisorRoutes();
std::vector<Route> topicRoutes();
std::vector<Route> pushRoutes();
std::vector<Route> rejectRoutes();
std::vector<Route> lookupRoutes();
std::vector<Route> leaderRoutes();
std::vector<Route> exportRoutes();
std::vector<Route> importRoutes();
std::vector<Route> statusRoutes();
std::vector<Route> policyRoutes();
std::vector<Route> monitoringRoutes();
std::vector<Route> unsupportedRoutes();
std::vector<Route> nodeRoutes();
std::vector<Route> consoleRoutes();

/// The release of Druid that Henge follows, then its own.
std::string reportedVersion();

class Gateway final : public Actor {
 public:
  using Speaks = GatewayProtocol;

  Gateway(const Services& services, avatica::Limits jdbcLimits, AccessOptions access,
          const AuditOptions& audit);

  void on(DirectoryChanged message);
  bool on(const CancelQuery& message);
  void on(AwaitPolicy message, const Reply<Done>& reply);
  void on(const ListAudit& message, const Reply<ListAudit::Answer>& reply);
  void on(KeepChange message);

  void handle(Request request, const Responder& respond);
  /// The refusal that a request would get for its head alone, so that its body need not be read.
  [[nodiscard]] std::optional<Response> screen(const Request& head);

  [[nodiscard]] Status status() const override { return {{"requests", std::to_string(requests_)}}; }

  [[nodiscard]] const Services& services() const { return services_; }
  [[nodiscard]] const Directory& directory() const { return directory_; }
  [[nodiscard]] const std::vector<Route>& routes() const { return routes_; }
  [[nodiscard]] Guard& guard() const { return *guard_; }
  [[nodiscard]] Monitor& monitor() const { return *monitor_; }
  [[nodiscard]] avatica::Connections& jdbcConnections() const { return *jdbcConnections_; }
  [[nodiscard]] const std::shared_ptr<TopicWriters>& topicWriters() const { return topicWriters_; }
  /// Looks now and then, until there are none.
  void closeIdleProducersLater();
  [[nodiscard]] PushIntake& pushIntake() const { return *pushIntake_; }
  [[nodiscard]] PushLeaders& pushLeaders() const { return *pushLeaders_; }
  [[nodiscard]] Traffic& traffic() const { return *traffic_; }

  /// This node's own broker is preferred to those of others.
  void setNode(NodeId node);
  [[nodiscard]] const NodeId& node() const { return node_; }
  /// Null until the directory has it.
  [[nodiscard]] const NodeInfo* ownNode() const;

  // These throw Unavailable if the cluster has none.
  [[nodiscard]] Ref<BrokerProtocol> broker() const;
  [[nodiscard]] Ref<OverlordProtocol> overlord() const;
  [[nodiscard]] Ref<CoordinatorProtocol> coordinator() const;
  [[nodiscard]] Ref<MetadataProtocol> metadata() const;

  /// Calls `then` once the actor of that role on every node has answered or failed to, by their nodes.
  template <class P, class Message, class Then>
  void askEach(Ref<P> NodeInfo::* role, const Message& message, const Then& then) {
    using Answer = Result<typename Message::Answer>;
    const auto answers = std::make_shared<std::map<NodeId, Answer>>();
    const auto asked =
        std::ranges::count_if(directory_.nodes, [&](const NodeInfo& node) { return bool(node.*role); });
    for (const auto& node : directory_.nodes) {
      const auto gather = [answers, asked, then, id = node.id](Answer answer) {
        answers->emplace(id, std::move(answer));
        if (std::ssize(*answers) == asked) {
          then(std::move(*answers));
        }
      };
      if (node.*role) {
        request(node.*role, message, gather, 5s);
      }
    }
    if (asked == 0) {
      then(std::move(*answers));
    }
  }

 private:
  void take(const Route& route, Call call, Request request);

  const Services& services_;
  std::vector<Route> routes_;
  std::shared_ptr<Guard> guard_;
  std::shared_ptr<Monitor> monitor_;
  std::shared_ptr<avatica::Connections> jdbcConnections_;
  std::shared_ptr<TopicWriters> topicWriters_;
  bool watchesProducers_ = false;
  std::shared_ptr<PushIntake> pushIntake_;
  std::shared_ptr<PushLeaders> pushLeaders_;
  std::shared_ptr<Traffic> traffic_;
  NodeId node_;
  Directory directory_;
  std::size_t requests_ = 0;
};

template <class Work, class Next>
void Call::offload(Work work, Next next) const {
  gateway.offload(gateway.services().runtime.drivers(), std::move(work), unlessFailed(std::move(next)));
}

}  // namespace henge::http
