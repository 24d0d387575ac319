// Stands for election as coordinator and overlord on a member's behalf.
//
//   standing by --first in line--> taking over --a record in the catalog--> leading
//        ^----------- another is first, has a later term, or has fenced this one ----+
//
// A node that the other candidates refuse must not lead, so it gets in line only once it is in contact with
// one. A leader that loses only ZooKeeper goes on leading, since whoever replaces it fences it first.
#pragma once

#include "actors/node/tenure.hpp"
#include "storage/election/election.hpp"

namespace henge {

class Offices {
 public:
  struct Setting {
    std::shared_ptr<Election> election;
    /// Null unless the node stands for coordinator.
    std::shared_ptr<MetadataStore> store;
  };
  struct Listeners {
    /// The node has begun or ceased to lead.
    std::function<void()> changed;
    std::function<void(const Endpoint&)> foundCandidate;
  };

  /// Writes what it leads into `own`. `directory` is read at each use.
  Offices(Actor& member, const Services& services, NodeInfo& own, const Directory& directory, Setting setting,
          Listeners listeners)
      : member_(member),
        services_(services),
        own_(own),
        directory_(directory),
        setting_(std::move(setting)),
        listeners_(std::move(listeners)) {}

  void start();

  [[nodiscard]] std::vector<Ref<DirectoryUser>> users() const;
  [[nodiscard]] Status status() const;

 private:
  struct Held {
    Tenure tenure;
    Ticket watch;
  };

  void check();
  void follow(const Standing& standing);
  void noteRivals(const Standing& standing);
  void takeWhatIsWon();
  void followCatalog();
  void takeOver(Office office);
  void begin(Office office, Result<Position> term);
  void stepDown(Office office, std::string_view reason);
  void stepDownIfReplaced();

  Actor& member_;
  const Services& services_;
  NodeInfo& own_;
  const Directory& directory_;
  Setting setting_;
  Listeners listeners_;
  bool mayEnter_ = false;
  /// When it last had no rivals, or was in contact with one.
  SteadyTime lastAdmitted_;
  SteadyTime lastSawCandidate_;
  std::set<Office> inLine_;
  std::set<Office> won_;
  std::set<Office> beingTaken_;
  std::map<Office, Held> held_;
  std::set<Office> resigned_;
  /// The last that were logged; empty while all is well.
  std::string electionProblem_;
  std::string catalogProblem_;
};

}  // namespace henge
