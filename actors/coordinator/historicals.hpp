// The coordinator's books on historicals: who is in contact, who may return, and what each is yet to be told.
#pragma once

#include "messages/coordinator.hpp"

namespace henge {

class Historicals {
 public:
  struct Entry {
    HistoricalId id;
    std::string address{};
    NodeState state{};
    /// Of its latest process.
    NodeId node{};
    Ref<HistoricalProtocol> actor{};
    /// By key. Null to drop the file.
    std::map<std::string, std::optional<SegmentLoad>> orders{};
    bool knowsRoster = false;
  };

  /// A historical keeps its number, also once it is gone.
  [[nodiscard]] const Entry& operator[](NodeNumber number) const { return entries_[number]; }
  [[nodiscard]] const std::vector<Entry>& all() const { return entries_; }
  [[nodiscard]] NodeState& stateOf(NodeNumber number) { return entries_[number].state; }
  [[nodiscard]] std::size_t countInContact() const;

  [[nodiscard]] std::optional<NodeNumber> findInContact(const Ref<HistoricalProtocol>& actor) const;

  /// Takes a whole report, which makes its earlier orders void. Throws Conflict if another has its id.
  NodeNumber admit(const SyncSegments& report);
  /// Those that are not known yet become unheard.
  void expect(const HistoricalRoster& roster);
  void setPresence(NodeNumber number, Presence presence);
  void setDraining(std::set<std::string> addresses);

  /// Those that will not return, since one in contact has their address and another disk.
  [[nodiscard]] std::vector<NodeNumber> replaced() const;

  /// Does nothing unless it is in contact.
  void order(NodeNumber number, const std::string& key, std::optional<SegmentLoad> load);
  [[nodiscard]] bool isToDrop(NodeNumber number, const std::string& key) const;
  Assignment takeOrders(NodeNumber number);
  /// Those that have had news since the last call.
  std::vector<Ref<HistoricalProtocol>> takeThoseWithNews();

 private:
  NodeNumber enter(const HistoricalId& id, const HistoricalLabel& label);
  void rosterChanged();

  std::vector<Entry> entries_;
  std::set<std::string> draining_;
  std::set<NodeNumber> withNews_;
};

}  // namespace henge
