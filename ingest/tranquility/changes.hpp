// What must change among a cluster's supervisors for it to run a Tranquility config. Pure.
#pragma once

#include "storage/stream_entry.hpp"

namespace henge {

struct TranquilityChanges {
  /// They came from an earlier version of the file.
  std::vector<SupervisorId> ended{};
  std::vector<SupervisorEntry> posted{};
  /// What is left as it is, though the file says otherwise.
  std::vector<std::string> warnings{};
};

/// `wanted` came from the file. A supervisor stays suspended, and one that no such file made is not touched.
TranquilityChanges changesFor(const std::string& file, const std::vector<SupervisorEntry>& wanted,
                              const std::vector<SupervisorEntry>& stored);

}  // namespace henge
