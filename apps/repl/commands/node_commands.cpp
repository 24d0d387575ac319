// The nodes, and moving segments and work between them.
#include "actors/node/directory.hpp"
#include "apps/repl/actor_list.hpp"
#include "apps/repl/commands/command.hpp"
#include "apps/repl/commands/draining.hpp"
#include "base/iso_time.hpp"
#include "base/text.hpp"

namespace henge::repl {
namespace {

Json listNodes(const Arguments& arguments) {
  const auto& cluster = arguments.cluster;
  const auto directory = cluster.directory();
  auto list = cluster.await(
      cluster.begin(directory.find(&NodeInfo::coordinator), ListSegments{}, ActorList::kPatience));
  auto holdings = holdingsIn(list.ok() ? list.value() : SegmentList());
  auto rows = listOf();
  for (const auto& node : directory.nodes) {
    const bool isKnown = node.historical && list.ok();
    rows.items.push_back(objectOf({{"node", textOf(nameOf(node))},
                                   {"roles", listOf(describeRoles(node))},
                                   {"tier", node.historical ? textOf(node.tier) : Json()},
                                   {"segments", isKnown ? numberOf(holdings[node.id].segments) : Json()},
                                   {"bytes", isKnown ? numberOf(holdings[node.id].bytes) : Json()},
                                   {"id", textOf(node.id.value)},
                                   {"listen", node.address.port != 0 ? textOf(node.address.text()) : Json()},
                                   {"started", textOf(formatTime(node.facts.started))},
                                   {"version", textOf(node.facts.version)}}));
  }
  return rows;
}

std::string drawNodes(const Json& rows, std::size_t columns) {
  return drawSummary(rows, {"node", "roles", "tier", "segments", "bytes"}, columns);
}

Json checkReady(const Arguments& arguments) {
  const auto& cluster = arguments.cluster;
  std::vector<Cluster::Pending<Done>> answers;
  for (const auto& node : cluster.directory().nodes) {
    if (node.broker) {
      answers.push_back(cluster.begin(node.broker, CheckReady{}, kRequestTimeout));
    }
  }
  arguments.session.lastComparison = answers.empty() ? "no node in contact runs a broker" : "";
  for (auto& answer : answers) {
    if (const auto ready = cluster.await(std::move(answer)); !ready.ok()) {
      arguments.session.lastComparison = ready.error().what();
    }
  }
  return flagOf(arguments.session.lastComparison.empty());
}

Json balance(const Arguments& arguments) {
  arguments.cluster.within(
      arguments.duration("timeout", kMovePatience), [] { return "Segments are still moving, and go on"; },
      settle);
  return listNodes(arguments);
}

Json drain(const Arguments& arguments) {
  drainNode(arguments.cluster.findNode(arguments.text(0)), arguments.duration("timeout", kMovePatience),
            arguments.cluster);
  return listNodes(arguments);
}

Json undrain(const Arguments& arguments) {
  undrainNode(arguments.cluster.findNode(arguments.text(0)), arguments.cluster);
  return {};
}

}  // namespace

CommandGroup nodeCommands() {
  return {"Nodes",
          {{"nodes", "", "List the nodes in contact", listNodes, drawNodes},
           {"ready", "", "Say whether every broker can query all that is stored", checkReady, drawValue,
            "wait until (ready)"},
           {"balance", "[timeout=DURATION]", "Even the historicals out, and wait until nothing moves",
            balance, drawNodes},
           {"drain", "NODE [timeout=DURATION]",
            "Move a node's segments and streams to others, and wait for its tasks", drain, drawNodes,
            "drain 10.0.0.7:8888"},
           {"undrain", "NODE", "Let a drained node have segments and work again", undrain}}};
}

}  // namespace henge::repl
