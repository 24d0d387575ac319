// Keeps a peon that does not lead from living on unwanted. It asks the overlord whose it is when its
// supervisor is down, and now and then besides. While no overlord can tell, it stays, since it may yet have
// to take over. A leader needs none of this: the coordinator tells it when it is fenced or outdated.
#pragma once

#include "actors/stream/peon_setting.hpp"

namespace henge {

class Tether {
 public:
  explicit Tether(const PeonSetting& setting) : setting_(setting) {}

  void tie(const Ref<SupervisorProtocol>& owner);
  /// For good.
  void release();

 private:
  void ask();

  const PeonSetting& setting_;
  Ticket watch_;
  Ticket timer_;
  bool isReleased_ = false;
};

}  // namespace henge
