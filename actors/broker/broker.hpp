// Plans each query from one view of the cluster, scatters it and merges the answers.
//
//   OpenQuery --> result cache --miss--> admission --> opening --> cursor --last chunk--> result cache
//                                                       ^-----------'  a server is lost before the first
//                                                       chunk
#pragma once

#include "actors/broker/admission.hpp"
#include "actors/broker/opening.hpp"
#include "actors/broker/result_cache.hpp"
#include "actors/broker/view_follower.hpp"

namespace henge {

class Broker final : public Actor {
 public:
  using Speaks = BrokerProtocol;

  /// `sharedCache` may be null.
  Broker(const Services& services, AdmissionLimits limits, std::shared_ptr<Memcached> sharedCache,
         BrokerTiers tiers)
      : services_(services),
        follower_(*this, services, std::move(tiers)),
        admission_(limits),
        results_(*this, services, std::move(sharedCache)) {}

  void start() override { follower_.start(); }

  void on(const DirectoryChanged& message);
  void on(OpenQuery message, Reply<QueryStart> reply);
  void on(FetchRows message, const Reply<Chunk>& reply);
  void on(CloseCursor message);
  bool on(const CancelQuery& message);
  bool on(OfferPlace message);
  void on(DescribeDatasources message, const Reply<Descriptions>& reply);
  void on(CheckReady message) const;
  /// Throws Unavailable while it has no view, and so could answer none.
  [[nodiscard]] std::uint64_t on(CountQueries message) const;
  [[nodiscard]] Lookups on(const ListLookups& message) const {
    return message.answerFrom(follower_.view().cluster().lookups);
  }

  [[nodiscard]] Status status() const override;

 private:
  struct Query {
    OpenQuery asked;
    Reply<QueryStart> start;
    DispatchPtr dispatch;
    /// From its arrival, unless it has had to wait, and the servers' loads have changed.
    std::optional<Scatter> work{};
    /// Null if the result cache is not for this query.
    std::optional<Digest> planDigest{};
    /// Where its answer is to be cached, until the first chunk.
    std::optional<Digest> resultKey{};
    std::vector<Ticket> lease{};
    bool isOpening = false;
    int restarts = 0;
    std::optional<CursorId> cursor{};
    /// Both are kept for the next fetch.
    std::optional<Chunk> firstChunk{};
    std::optional<Error> failure{};
  };
  using QueryPtr = std::shared_ptr<Query>;

  [[nodiscard]] Scatter planFromView(const Query& query) const;
  [[nodiscard]] std::optional<Digest> resultKeyOf(const Query& query, const Scatter& work) const;
  void consultCache(const QueryPtr& query);
  void enqueue(const QueryPtr& query);
  void admitWaiting();
  void open(const QueryPtr& query);
  void run(const QueryPtr& query, OpenedFragments opened);
  /// Until its author has heard anything, a query that loses a server can start over with other replicas.
  void startWithFirstChunk(const QueryPtr& query, OpenedQuery start);
  void deliver(const QueryPtr& query, Result<Chunk> chunk, const Reply<Chunk>& reply);
  /// Ends the query's work and frees its place. Whoever waits for it gets `reason`.
  void halt(const QueryPtr& query, const Error& reason);
  /// Halts the query, if it has not ended, and forgets it.
  void end(const QueryPtr& query, const Error& reason = queryCancelled());

  const Services& services_;
  ViewFollower follower_;
  ServerLoads loads_;
  Cursors cursors_{*this, services_};
  Admission admission_;
  ResultCache results_;
  /// Keeps clusters apart that share a memcached.
  std::string storageId_;
  std::map<CursorId, QueryPtr> queries_;
  std::uint64_t refusals_ = 0;
  std::uint64_t restarts_ = 0;
};

}  // namespace henge
