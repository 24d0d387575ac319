// A leader's books on its followers. One joins at the start of a generation, so no rows are ever copied to
// it, and can take over once the generations before are published. One that fails a step is dropped, and
// joins afresh when the supervisor names it again.
#pragma once

#include "actors/stream/replica.hpp"

namespace henge {

class Followers {
 public:
  /// `lost` is called when one has gone down.
  Followers(const PeonSetting& setting, Version epoch, std::function<void()> lost)
      : setting_(setting), epoch_(epoch), lost_(std::move(lost)) {}

  void want(const std::vector<PlacedPeon>& peons);
  [[nodiscard]] bool hasJoiners() const { return !joiners_.empty(); }

  // These call back once each has answered or been dropped. Only one may be under way.
  /// The open generation must have read nothing. The logs on the `listed` disks are kept.
  void join(const Generation& open, const Disks& listed, std::function<void()> then);
  void replicate(const Step& step, std::function<void()> then);

  /// Those that have every generation from this one on, and one of the disks if there are any.
  [[nodiscard]] std::set<NodeId> holdingRowsFrom(std::uint64_t generation, const Disks& disks = {}) const;
  /// Those whose logs have every push from this offset on.
  [[nodiscard]] Disks holdingPushesFrom(Offset offset) const;

 private:
  struct Member {
    PlacedPeon place;
    std::uint64_t firstGeneration = 0;
    Offset firstPush{};
    std::uint64_t steps = 0;
    Ticket watch{};
  };

  [[nodiscard]] std::vector<Member>::const_iterator findMember(const Ref<StreamPeonProtocol>& peon) const;
  void admit(Member member);
  void send(const Ref<StreamPeonProtocol>& peon, const ApplyStep& step, int triesLeft);
  void drop(const Ref<StreamPeonProtocol>& peon, std::string_view reason);
  void noteAnswer();

  const PeonSetting& setting_;
  Version epoch_;
  std::function<void()> lost_;
  std::vector<PlacedPeon> joiners_;
  std::vector<Member> members_;
  std::size_t unanswered_ = 0;
  std::function<void()> then_;
};

}  // namespace henge
