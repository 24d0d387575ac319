// Plans each query from one view of the cluster, scatters it and merges the answers. Where a server cannot
// supply exactly what the view says, the broker plans again, and in the end names the gap.
#pragma once

#include "actors/broker/scatter.hpp"
#include "actors/cursors.hpp"

namespace henge {

class Broker final : public CursorActor {
 public:
  using Speaks = BrokerProtocol;
  using CursorActor::on;

  explicit Broker(const Services& services) : CursorActor(services) {}

  void on(const DirectoryChanged& message);
  void on(OpenQuery message, Reply<OpenedQuery> reply);
  void on(CheckReady message) const;
  [[nodiscard]] Lookups on(const ListLookups& message) const { return message.answerFrom(view().lookups); }

  [[nodiscard]] Status status() const override;

 private:
  /// A query whose fragments are not yet all open.
  struct Opening {
    OpenQuery query;
    Reply<OpenedQuery> reply;
    SteadyTime began;
    Scatter work{};
    bool stale = false;
    std::vector<Fragment> fragments{};
    std::size_t unanswered = 0;
    std::optional<Error> failure{};
  };
  using OpeningPtr = std::shared_ptr<Opening>;

  void syncView(const Ref<CoordinatorProtocol>& coordinator, std::uint64_t knownVersion);
  [[nodiscard]] const ClusterView& view() const;
  [[nodiscard]] Millis timeLeft(const Opening& opening) const;
  void openFragments(const OpeningPtr& opening);
  void finishOpening(const OpeningPtr& opening);

  Ref<CoordinatorProtocol> coordinator_;
  std::optional<ClusterView> view_;
  bool inContact_ = false;
};

}  // namespace henge
