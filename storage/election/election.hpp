// The seam for choosing leaders. It only says who should try: the catalog's journal is what fences, so two
// nodes that both think they have won harm nothing.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "base/time.hpp"

namespace henge {

enum class Office : std::uint8_t { Coordinator, Overlord };

constexpr std::string_view nameOf(Office office) {
  return office == Office::Coordinator ? "coordinator" : "overlord";
}

struct Standing {
  /// Those for which this node is first in line.
  std::set<Office> won;
  std::set<Office> inLine;
  /// The addresses of the other candidates, by their names.
  std::map<std::string, std::string> rivals;
};

/// One call at a time, on any thread.
class Election {
 public:
  virtual ~Election() = default;

  /// Leaves the line for the offices that it resigns, and joins the end of each line that it `enters`
  /// and is not in. Blocks, and throws Unavailable.
  virtual Standing check(const std::set<Office>& resigned, const std::set<Office>& enters) = 0;
};

struct ZooKeeperCandidate {
  /// HOST:PORT,...
  std::string servers;
  /// Keeps clusters apart that share the servers.
  std::string cluster;
  /// Is never used again, and has no underscore.
  std::string name;
  std::string address;
  /// How long it keeps its place in line once silent.
  Millis sessionTimeout;
};

std::unique_ptr<Election> makeZooKeeperElection(ZooKeeperCandidate candidate);

}  // namespace henge
