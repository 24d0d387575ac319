// What one broker has asked of each server and still waits for. Other brokers' work shows in it too, since a
// busy server takes longer over everything.
#pragma once

#include <unordered_map>

#include "messages/query.hpp"

namespace henge {

class ServerLoads {
 public:
  /// Segments in open fragments.
  [[nodiscard]] std::uint64_t workOf(const Address& server) const { return figureOf(work_, server); }
  /// The server that was given work longest ago has the lowest.
  [[nodiscard]] std::uint64_t turnOf(const Address& server) const { return figureOf(turns_, server); }
  /// Whether it has let a fragment wait too long to be opened, and still does.
  [[nodiscard]] bool isSilent(const Address& server) const { return overdue_.contains(server); }

  void addWork(const Address& server, std::uint64_t segments) {
    if (segments > 0) {
      work_[server] += segments;
      turns_[server] = ++lastTurn_;
    }
  }
  void removeWork(const Address& server, std::uint64_t segments) { lower(work_, server, segments); }

  void addOverdue(const Address& server) { ++overdue_[server]; }
  void removeOverdue(const Address& server) { lower(overdue_, server, 1); }

  /// So that servers that have gone are forgotten.
  void forgetTurns() { turns_.clear(); }

 private:
  using Figures = std::unordered_map<Address, std::uint64_t>;

  static std::uint64_t figureOf(const Figures& figures, const Address& server) {
    const auto found = figures.find(server);
    return found == figures.end() ? 0 : found->second;
  }

  static void lower(Figures& figures, const Address& server, std::uint64_t amount) {
    figures[server] -= amount;
    if (figures[server] == 0) {
      figures.erase(server);
    }
  }

  Figures work_;
  Figures turns_;
  Figures overdue_;
  std::uint64_t lastTurn_ = 0;
};

}  // namespace henge
