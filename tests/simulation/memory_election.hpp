// ZooKeeper's part in elections: a line for each office, from which the silent drop out.
#pragma once

#include <map>

#include "base/clock.hpp"
#include "storage/election/election.hpp"

namespace henge::simulation {

class MemoryZooKeeper {
 public:
  explicit MemoryZooKeeper(const Clock& clock) : clock_(clock) {}

  /// The candidate cannot reach it while `outages` is above zero.
  std::unique_ptr<Election> join(ZooKeeperCandidate candidate, const int& outages) {
    return std::make_unique<Session>(*this, std::move(candidate), outages);
  }

  /// The leaders learn of it only at their next look, so two nodes may think that they lead.
  void expireLeaders() {
    for (auto& [office, line] : lines_) {
      line.erase(line.begin(), line.begin() + (line.empty() ? 0 : 1));
    }
  }

 private:
  struct Place {
    std::string name;
    std::string address;
    SteadyTime expires;
  };

  class Session final : public Election {
   public:
    Session(MemoryZooKeeper& server, ZooKeeperCandidate candidate, const int& outages)
        : server_(server), candidate_(std::move(candidate)), outages_(outages) {}

    Standing check(const std::set<Office>& resigned, const std::set<Office>& enters) override {
      if (outages_ > 0) {
        fail(ErrorKind::Unavailable, "ZooKeeper is out of reach");
      }
      Standing standing;
      for (const auto office : {Office::Coordinator, Office::Overlord}) {
        update(office, resigned.contains(office), enters.contains(office), standing);
      }
      return standing;
    }

   private:
    void update(Office office, bool resigns, bool enters, Standing& standing) {
      const auto now = server_.clock_.steady();
      const auto& name = candidate_.name;
      auto& line = server_.lines_[office];
      std::erase_if(
          line, [&](const Place& place) { return place.expires <= now || (resigns && place.name == name); });
      if (enters && std::ranges::count(line, name, &Place::name) == 0) {
        line.push_back({name, candidate_.address, now});
      }
      for (auto& place : line) {
        if (place.name == name) {
          place.expires = now + candidate_.sessionTimeout;
          standing.inLine.insert(office);
        } else {
          standing.rivals.emplace(place.name, place.address);
        }
      }
      if (!line.empty() && line.front().name == name) {
        standing.won.insert(office);
      }
    }

    MemoryZooKeeper& server_;
    ZooKeeperCandidate candidate_;
    const int& outages_;
  };

  const Clock& clock_;
  std::map<Office, std::vector<Place>> lines_;
};

}  // namespace henge::simulation
