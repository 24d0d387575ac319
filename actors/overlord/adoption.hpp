// Decides what becomes of the stream peons that the workers are found to run.
#pragma once

#include "messages/stream.hpp"

namespace henge {

/// The latest revision of which a peon leads or follows an epoch that the catalog still has.
std::optional<SupervisorEntry> revisionUnderWay(const std::vector<StreamEntry>& streams,
                                                const std::vector<PeonState>& peons);

struct Succession {
  /// Of the catalog's epoch. A leader of another has been fenced, and is of no use.
  std::optional<PlacedPeon> leader{};
  /// The peons that do not lead. The first has the most of what the catalog lacks.
  std::vector<PlacedPeon> heirs{};
};

/// `peons` are of the stream's group. Those of another revision are left out.
Succession successionOf(const StreamEntry& stream, Position revision, std::vector<PeonState> peons);

}  // namespace henge
