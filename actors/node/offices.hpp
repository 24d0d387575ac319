// Stands for election as coordinator and overlord on a member's behalf.
//
//   standing by --first in line--> taking over --a record in the catalog--> leading
//        ^----------- another is first, has a later term, or has fenced this one ----+
//
// A node that the other candidates refuse must not lead, so it gets in line only once it is in contact with
// one. A leader that loses only ZooKeeper goes on leading, since whoever replaces it fences it first.
// A coordinator that loses deep storage too would never learn of that, so it steps down.
#pragma once

#include "actors/node/roles.hpp"
#include "storage/election/election.hpp"

namespace henge {

class Offices {
 public:
  /// Stands for what `own` says. That and `directory` are read at each use.
  Offices(Actor& member, const Services& services, const NodeInfo& own, const Directory& directory,
          Roles& roles, std::shared_ptr<Election> election,
          std::function<void(const Endpoint&)> foundCandidate)
      : member_(member),
        services_(services),
        own_(own),
        directory_(directory),
        roles_(roles),
        election_(std::move(election)),
        foundCandidate_(std::move(foundCandidate)) {}

  void start();
  /// Leaves the line, even if the node stands again at once. The caller ends the role.
  void withdraw(Role role);

  [[nodiscard]] Status status() const;

 private:
  [[nodiscard]] bool standsFor(Office office) const;
  [[nodiscard]] bool leads(Office office) const;
  void check();
  void follow(const Standing& standing);
  void noteRivals(const Standing& standing);
  void takeWhatIsWon();
  void followCatalog();
  void stepDownIfUnsure();
  void takeOver(Office office);
  void begin(Office office, Result<Position> term);
  void stepDown(Office office, std::string_view reason);
  void stepDownIfReplaced();

  Actor& member_;
  const Services& services_;
  const NodeInfo& own_;
  const Directory& directory_;
  Roles& roles_;
  std::shared_ptr<Election> election_;
  std::function<void(const Endpoint&)> foundCandidate_;
  bool mayEnter_ = false;
  /// When it last had no rivals, or was in contact with one.
  SteadyTime lastAdmitted_;
  SteadyTime lastSawCandidate_;
  /// When ZooKeeper or deep storage would last have told it of a successor.
  SteadyTime lastAssured_;
  bool isConfirmingTerm_ = false;
  std::set<Office> inLine_;
  std::set<Office> won_;
  std::set<Office> beingTaken_;
  std::set<Office> resigned_;
  /// The last that were logged; empty while all is well.
  std::string electionProblem_;
  std::string catalogProblem_;
};

}  // namespace henge
