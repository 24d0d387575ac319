#include "actors/overlord/adoption.hpp"

namespace henge {

std::optional<SupervisorEntry> revisionUnderWay(const std::vector<StreamEntry>& streams,
                                                const std::vector<PeonState>& peons) {
  std::optional<SupervisorEntry> latest;
  for (const auto& peon : peons) {
    const auto stream = std::ranges::find(streams, peon.stream, &StreamEntry::key);
    if (stream != streams.end() && stream->epoch == peon.epoch &&
        (!latest || latest->revision < peon.supervisor.revision)) {
      latest = peon.supervisor;
    }
  }
  return latest;
}

Succession successionOf(const StreamEntry& stream, Position revision, std::vector<PeonState> peons) {
  std::erase_if(peons, [&](const PeonState& peon) { return peon.supervisor.revision != revision; });
  std::ranges::stable_sort(peons, std::greater(), [&](const PeonState& peon) {
    // One that has just joined is as far as its leader, but lacks the generations before.
    const bool hasUnpublished = peon.epoch && peon.firstGeneration <= stream.generation;
    return std::tuple(hasUnpublished, peon.epoch, peon.offsetSum);
  });
  Succession succession;
  for (auto& peon : peons) {
    if (!peon.leads) {
      succession.heirs.push_back(std::move(peon.place));
    } else if (peon.epoch == stream.epoch) {
      succession.leader = std::move(peon.place);
    }
  }
  return succession;
}

}  // namespace henge
