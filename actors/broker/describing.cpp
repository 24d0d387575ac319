#include "actors/broker/describing.hpp"

namespace henge {
namespace {

class Describing : public std::enable_shared_from_this<Describing> {
 public:
  Describing(const ViewFollower& follower, DescribeDatasources asked, Reply<Descriptions> reply)
      : follower_(follower), asked_(std::move(asked)), reply_(std::move(reply)) {}

  void askPeons(Actor& broker) {
    for (const auto& [name, datasource] : follower_.view().datasources) {
      if (!isWanted(name)) {
        continue;
      }
      for (const auto& stream : datasource.streams) {
        ++unanswered_;
        broker.request(
            stream.peon, DescribeLiveRows{stream.firstGeneration},
            [self = shared_from_this(), key = StreamKey{name, stream.supervisor}](Result<LiveRows> rows) {
              self->answered(key, std::move(rows));
            },
            asked_.timeout);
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

  /// A peon that has ended took its unpublished rows with it, so their columns are not missed.
  void answered(const StreamKey& key, Result<LiveRows> rows) {
    if (rows.ok()) {
      live_[key] = std::move(rows.value().columns);
    } else if (rows.error().kind() != ErrorKind::Unavailable) {
      reply_(Error(rows.error().kind(), fmt::format("Cannot read the live rows of supervisor [{}]: {}",
                                                    key.supervisor.value, rows.error().what())));
    }
    if (--unanswered_ == 0) {
      finish();
    }
  }

  /// From the latest view, which has the segments of all that a peon let go before it answered.
  void finish() const {
    const auto& view = follower_.view();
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

  const ViewFollower& follower_;
  DescribeDatasources asked_;
  Reply<Descriptions> reply_;
  std::size_t unanswered_ = 0;
  std::map<StreamKey, Schema> live_;
};

}  // namespace

void describeDatasources(Actor& broker, const ViewFollower& follower, DescribeDatasources asked,
                         const Reply<Descriptions>& reply) {
  std::make_shared<Describing>(follower, std::move(asked), reply)->askPeons(broker);
}

}  // namespace henge
