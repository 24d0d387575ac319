// Which files leave deep storage, and when. A record retires a file or ends the attempt that wrote it, which
// makes it garbage in the catalog; a sweep deletes it after a grace period; another record forgets it.
#pragma once

#include <stop_token>

#include "storage/changes/decision.hpp"
#include "storage/deep_storage.hpp"

namespace henge {

/// For how long after the grace period a fenced writer's folder is cleared again at each sweep.
inline constexpr Millis kLateWriterWatch = 7 * 24h;

/// Adds to a finished record the garbage that it makes. Throws Conflict if it submits a task whose uploads
/// may be gone.
void retireFiles(Decision& decision);

struct Sweep {
  /// To be cleared, each of all but these keys.
  std::map<std::string, std::set<std::string>> folders{};
  std::vector<std::string> files{};
  /// To go if the files were their last.
  std::set<std::string> emptiedFolders{};
  /// The paths that the catalog can forget afterwards.
  std::vector<std::string> finished{};
};

/// Safe with a catalog that is out of date, since nothing that a sweep deletes is ever needed again.
Sweep planSweep(const Catalog& catalog, Timestamp now, Millis grace);

struct Swept {
  /// Those of the plan that nothing went wrong with.
  std::vector<std::string> finished{};
  /// The first.
  std::optional<std::string> problem{};
};

/// Blocks. A path that cannot be deleted does not hold up the others.
Swept runSweep(const Sweep& sweep, DeepStorage& storage, const std::stop_token& cancellation);

}  // namespace henge
