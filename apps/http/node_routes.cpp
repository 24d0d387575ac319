// The nodes of the cluster, and the actors of each.
#include "actors/node/directory.hpp"
#include "apps/http/gateway.hpp"
#include "base/iso_time.hpp"
#include "base/json_writer.hpp"

namespace henge::http {
namespace {

void listNodes(const Call& call, std::string&& /*body*/) {
  JsonWriter out;
  out.beginArray();
  for (const auto& node : call.gateway.directory().nodes) {
    out.beginObject().key("id").text(node.id.value).key("name").text(nameOf(node));
    out.key("roles").texts(describeRoles(node));
    out.key("tier").value(node.historical ? Value(node.tier) : Value());
    out.key("brokerPool").value(node.broker && !node.brokerPool.empty() ? Value(node.brokerPool) : Value());
    out.key("taskSlots")
        .count(node.worker ? node.taskSlots : 0)
        .key("processors")
        .count(node.facts.processors);
    out.key("memoryBytes").count(node.facts.memoryBytes).key("started").text(formatTime(node.facts.started));
    out.key("version").text(node.facts.version).endObject();
  }
  call.respond({out.endArray().take()});
}

void sendActors(const Call& call, const std::vector<ActorInfo>& actors) {
  std::map<Address, std::uint64_t> numbers;
  for (const auto& actor : actors) {
    numbers.emplace(actor.actor.address, actor.number);
  }
  JsonWriter out;
  out.beginArray();
  for (const auto& actor : actors) {
    out.beginObject().key("number").count(actor.number).key("parent");
    const auto parent = numbers.find(actor.parent.address);
    parent == numbers.end() ? out.null() : out.count(parent->second);
    out.key("kind")
        .text(actor.kind)
        .key("label")
        .text(actor.label)
        .key("mailbox")
        .count(actor.mailbox)
        .endObject();
  }
  call.respond({out.endArray().take()});
}

template <void (*kSend)(const Call&, const std::vector<ActorInfo>&)>
void withActorsOfNode(const Call& call, std::string&& /*body*/) {
  const auto& nodes = call.gateway.directory().nodes;
  const auto node = std::ranges::find(nodes, NodeId{call.id}, &NodeInfo::id);
  if (node == nodes.end()) {
    fail(ErrorKind::NotFound, "No node [{}] is in contact; a node has a new id at each start",
         excerpt(call.id));
  }
  call.gateway.request(node->member, ListActors{}, call.unlessFailed(kSend), 5s);
}

void sendActorStatus(const Call& call, const std::vector<ActorInfo>& actors) {
  const auto actor = std::ranges::find(actors, call.innerId,
                                       [](const ActorInfo& each) { return std::to_string(each.number); });
  if (actor == actors.end()) {
    fail(ErrorKind::NotFound, "Actor [{}] has ended", excerpt(call.innerId));
  }
  const auto send = [](const Call& answered, const Status& status) {
    JsonWriter out;
    out.beginObject();
    for (const auto& [name, value] : status) {
      out.key(name).text(value);
    }
    answered.respond({out.endObject().take()});
  };
  call.gateway.request(actor->actor, GetStatus{}, call.unlessFailed(send), 5s);
}

}  // namespace

std::vector<Route> nodeRoutes() {
  return {{"GET", "/henge/v1/nodes", listNodes, Need::Monitor},
          {"GET", "/henge/v1/nodes/*/actors", withActorsOfNode<sendActors>, Need::Monitor},
          {"GET", "/henge/v1/nodes/*/actors/*", withActorsOfNode<sendActorStatus>}};
}

}  // namespace henge::http
