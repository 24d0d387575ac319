// Ingests one stream, and answers queries on its rows until they are handed off. Rows belong to numbered
// generations: the last is open, and the earlier ones are sealed and on their way out.
//
//   batches -> open generation -> persist -> seal -> merge, upload -> commit with offsets -> release
//
// One job at a time changes the open generation, and one publishes. A job works on a copy of the list of
// parts, so queries wait for neither. What fails is tried again, and rows stay queryable meanwhile.
#pragma once

#include <deque>

#include "actors/worker/catch_up.hpp"
#include "actors/worker/topic_feed.hpp"
#include "ingest/build/segment_builder.hpp"

namespace henge {

class StreamPeon final : public Actor {
 public:
  using Speaks = StreamPeonProtocol;

  StreamPeon(const Services& services, Ref<WorkerProtocol> worker, StartStream order);

  void start() override;

  void on(OpenFragment message, const Reply<RemoteCursor>& reply);
  [[nodiscard]] LiveRows on(DescribeLiveRows message) const;
  StreamProgress on(GetProgress message) const;

  [[nodiscard]] Status status() const override;

 private:
  struct Generation {
    std::uint64_t number = 0;
    Offsets from{};
    Offsets to{};
    std::vector<Part> parts{};
    SteadyTime began{};
  };

  /// What a job made of the open generation.
  struct Ingested {
    std::vector<Part> parts;
    RowReport rows;
  };

  Generation& open() { return generations_.back(); }
  [[nodiscard]] const Generation& open() const { return generations_.back(); }

  void ingest();
  void finishIngest(Result<Ingested> result, StreamAction action);
  void accept(Ingested ingested);
  void seal();
  void publish();
  void publishLater(const Error& error);
  void commit(const Generation& generation, std::vector<SegmentEntry> segments);
  void reportRegularly();
  void report();
  void obey(const StreamDirective& directive);
  void end(std::string_view reason);
  void noteProblem(std::optional<std::string>& problem, const Error& error) const;

  const Services& services_;
  const Ref<WorkerProtocol> worker_;
  const StartStream order_;
  const std::shared_ptr<const StreamSpec> spec_;
  WorkScope scope_;
  TopicFeed feed_;
  CatchUp catchUp_{order_.stream.offsets};

  std::deque<Generation> generations_;
  /// Taken from the feed, but not yet part of a generation.
  std::vector<MessageBatch> batches_;
  bool ingesting_ = false;
  StreamAction wanted_ = StreamAction::Continue;
  SteadyTime lastPersist_;
  RowReport rows_;

  bool publishing_ = false;
  std::uint64_t firstUnpublished_;
  Offsets published_;
  std::shared_ptr<SegmentNumbering> numbering_;

  bool reporting_ = false;
  std::optional<SteadyTime> drainingSince_;
  std::optional<std::string> ingestProblem_;
  std::optional<std::string> publishProblem_;
  std::optional<std::string> handoffProblem_;
  /// Reading has stopped for good, until the spec changes.
  std::optional<std::string> haltedBy_;
};

}  // namespace henge
