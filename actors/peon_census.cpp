#include "actors/peon_census.hpp"

namespace henge {
namespace {

/// A frozen worker holds up the census for this long on each try.
constexpr Millis kCensusTimeout = 2s;
constexpr int kCensusTries = 2;

void askForPeons(Actor& actor, const NodeInfo& node, const ListPeons& message,
                 const std::shared_ptr<PeonTally>& tally, int triesLeft) {
  const auto answered = [&actor, node, message, tally, triesLeft](Result<std::vector<PeonState>> answer) {
    if (!answer.ok() && answer.error().kind() == ErrorKind::Timeout && triesLeft > 1) {
      askForPeons(actor, node, message, tally, triesLeft - 1);
      return;
    }
    auto peons = answer.ok() ? std::move(answer.value()) : std::vector<PeonState>();
    for (auto& peon : peons) {
      peon.place.node = node.id;
    }
    tally->add(std::move(peons));
  };
  actor.request(node.worker, message, answered, kCensusTimeout);
}

}  // namespace

void findPeons(Actor& actor, const Directory& directory, const ListPeons& message, PeonsFound then) {
  if (directory.nodes.empty()) {
    then({});
    return;
  }
  const auto tally = std::make_shared<PeonTally>(directory.nodes.size(), std::move(then));
  for (const auto& node : directory.nodes) {
    node.worker ? askForPeons(actor, node, message, tally, kCensusTries) : tally->add({});
  }
}

}  // namespace henge
