#include "actors/broker/describing.hpp"

namespace henge {
namespace {

class Describing : public std::enable_shared_from_this<Describing> {
 public:
  Describing(Actor& broker, const ViewFollower& follower, DescribeDatasources asked,
             Reply<Descriptions> reply)
      : broker_(broker),
        follower_(follower),
        asked_(std::move(asked)),
        reply_(std::move(reply)),
        deadline_(broker.now() + asked_.timeout),
        patience_(deadline_) {}

  void askPeons() {
    if (!follower_.hasView()) {
      askAgain({GapKind::Segments, noViewError()});
      return;
    }
    missing_.reset();
    for (const auto& [name, datasource] : follower_.view().cluster().datasources) {
      if (!isWanted(name)) {
        continue;
      }
      for (const auto& stream : datasource.streams) {
        ++unanswered_;
        broker_.request(
            stream.peon, DescribeLiveRows{stream.firstGeneration},
            [self = shared_from_this(), stream](Result<LiveRows> rows) {
              self->answered(stream, std::move(rows));
            },
            deadline_ - broker_.now());
      }
    }
    if (unanswered_ == 0) {
      finish();
    }
  }

 private:
  [[nodiscard]] bool isWanted(const std::string& name) const {
    return !asked_.wanted || asked_.wanted->contains(name);
  }

  void answered(const LiveStream& stream, Result<LiveRows> rows) {
    if (rows.ok()) {
      live_[stream.key] = std::move(rows.value().columns);
    } else if (rows.error().kind() == ErrorKind::Unavailable) {
      // One without a standby is given up sooner.
      missing_ = missing_ && stream.hasStandby ? missing_ : stream;
    } else {
      reply_(Error(rows.error().kind(), fmt::format("Cannot read the live rows of supervisor [{}]: {}",
                                                    stream.key.supervisor.value, rows.error().what())));
    }
    if (--unanswered_ == 0) {
      // A list of all tables must not fail for one of them.
      asked_.wanted&& missing_ ? askAgain({gapKindOf(*missing_), leaderlessError(*missing_)}) : finish();
    }
  }

  /// A later view has another leader for the stream, or has given its rows up.
  void askAgain(const Gap& gap) {
    if (const auto pause = patience_.pauseAfter(gap.kind, follower_.contact(), broker_.now())) {
      broker_.after(*pause, [self = shared_from_this()] { self->askPeons(); });
    } else {
      reply_(gap.error);
    }
  }

  /// From the latest view, which has the segments of all that a peon let go before it answered.
  void finish() const {
    const auto& view = follower_.view().cluster();
    Descriptions all;
    for (const auto& [name, datasource] : view.datasources) {
      all.datasources.emplace(name, isWanted(name) ? schemaOf(name, datasource) : Schema());
    }
    for (const auto& [key, lookup] : view.lookups) {
      all.lookups.insert(key.name);
    }
    reply_(std::move(all));
  }

  [[nodiscard]] Schema schemaOf(const std::string& name, const DatasourceView& datasource) const {
    SchemaMerger merger;
    for (const auto& [key, columns] : live_) {
      if (key.datasource == name) {
        merger.add(columns);
      }
    }
    merger.add(datasource.columns);
    return merger.schema();
  }

  Actor& broker_;
  const ViewFollower& follower_;
  DescribeDatasources asked_;
  Reply<Descriptions> reply_;
  SteadyTime deadline_;
  GapPatience patience_;
  std::size_t unanswered_ = 0;
  std::map<StreamKey, Schema> live_;
  std::optional<LiveStream> missing_;
};

}  // namespace

void describeDatasources(Actor& broker, const ViewFollower& follower, DescribeDatasources asked,
                         const Reply<Descriptions>& reply) {
  std::make_shared<Describing>(broker, follower, std::move(asked), reply)->askPeons();
}

}  // namespace henge
