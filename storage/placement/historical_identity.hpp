// What a historical keeps on its disk besides segments: who it is, and which others there were.
#pragma once

#include <map>

#include "base/clock.hpp"
#include "base/file_system.hpp"

namespace henge {

/// Outlives the process, and is lost with its data folder.
using HistoricalId = Id<struct HistoricalTag, std::string>;

struct HistoricalLabel {
  std::string tier{};
  /// Of its HTTP port. Empty if it has none.
  std::string address{};

  friend bool operator==(const HistoricalLabel&, const HistoricalLabel&) = default;
};
HENGE_FIELDS(HistoricalLabel, tier, address)

/// A cluster's historicals, also those that are absent but may return. Each keeps it for the next
/// coordinator, which so knows whom to wait for. With all disks wiped there is nobody to wait for.
using HistoricalRoster = std::map<HistoricalId, HistoricalLabel>;

/// Every call may block.
class HistoricalIdentity {
 public:
  /// Draws an id unless the folder has one.
  HistoricalIdentity(FileSystem& files, const Path& folder, Random& random);

  [[nodiscard]] const HistoricalId& id() const { return id_; }

  /// Empty if there is none that can be read, which costs at most some needless copying.
  [[nodiscard]] HistoricalRoster readRoster() const;
  void writeRoster(const HistoricalRoster& roster) const;

 private:
  FileSystem& files_;
  Path rosterFile_;
  HistoricalId id_;
};

}  // namespace henge
