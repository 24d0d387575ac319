#include "actors/worker/stream_peon.hpp"

#include "base/log.hpp"
#include "ingest/live_schema.hpp"
#include "ingest/stream_ingest.hpp"
#include "ingest/task/batch_load.hpp"

namespace henge {
namespace {

constexpr Millis kReportPeriod = 200ms;
constexpr Millis kPublishRetryPause = 5s;
/// After this a draining peon ends even if its rows were not handed off. What it published is safe, and the
/// rest is still in Kafka.
constexpr Millis kDrainPatience = 1min;

}  // namespace

StreamPeon::StreamPeon(const Services& services, Ref<WorkerProtocol> worker, StartStream order)
    : services_(services),
      worker_(std::move(worker)),
      order_(std::move(order)),
      spec_(std::make_shared<const StreamSpec>(readStreamSpec(order_.spec))),
      feed_(*this, services, order_, spec_->source, [this] { ingest(); }),
      generations_{{order_.stream.generation}},
      firstUnpublished_(order_.stream.generation),
      numbering_(std::make_shared<SegmentNumbering>(SegmentNumbering{order_.stream.epoch})) {}

void StreamPeon::start() {
  lastPersist_ = now();
  feed_.start();
  ingest();
  reportRegularly();
}

void StreamPeon::on(OpenFragment message, const Reply<RemoteCursor>& reply) {
  const auto& live = message.live;
  if (!live || live->firstGeneration < generations_.front().number || live->firstGeneration > open().number) {
    fail(ErrorKind::Unavailable, "They have been handed off");
  }
  OpenTables rows{.plan = std::move(message.plan),
                  .lease = message.lease,
                  .origin = live->origin,
                  .rollup = spec_->schema.rollup};
  for (const auto& generation : generations_) {
    for (const auto& part : generation.parts) {
      if (generation.number >= live->firstGeneration) {
        rows.tables.push_back(part.table);
      }
    }
  }
  request(worker_, std::move(rows), reply);
}

LiveRows StreamPeon::on(DescribeLiveRows message) const {
  LiveRows live;
  std::vector<const Table*> tables;
  for (const auto& generation : generations_) {
    for (const auto& [table, decodedBytes, memory] : generation.parts) {
      tables.push_back(&table);
      if (generation.number >= message.firstGeneration && table.rows > 0) {
        live.rows += table.rows;
        live.extent = hull(live.extent, Interval{timeAt(table, 0), timeAt(table, table.rows - 1) + 1ms});
      }
    }
  }
  live.columns = liveSchemaOf(spec_->schema, tables);
  return live;
}

void StreamPeon::ingest() {
  for (auto* offsets : {&open().from, &open().to, &published_}) {
    offsets->insert(feed_.starts().begin(), feed_.starts().end());
  }
  if (ingesting_) {
    return;
  }
  const auto action = std::exchange(wanted_, StreamAction::Continue);
  if (batches_.empty() && action == StreamAction::Continue) {
    batches_ = feed_.take();
    if (batches_.empty()) {
      return;
    }
  }
  ingesting_ = true;
  offload(
      services_.runtime.drivers(),
      [spec = spec_, context = services_.ingestion(scope_.token()), parts = open().parts, batches = batches_,
       action]() mutable {
        if (action != StreamAction::Continue) {
          persistParts(parts, context);
          return Ingested{std::move(parts), {}};
        }
        auto rows = ingestBatches(batches, parts, *spec, context);
        return Ingested{std::move(parts), std::move(rows)};
      },
      [this, action](Result<Ingested> result) { finishIngest(std::move(result), action); });
}

void StreamPeon::finishIngest(Result<Ingested> result, StreamAction action) {
  if (!result.ok()) {
    noteProblem(ingestProblem_, result.error());
    after(kRetryPause, [this, action] {
      ingesting_ = false;
      // Persisting frees memory, which is what ingestion most often lacks.
      wanted_ = action == StreamAction::Continue ? StreamAction::Persist : StreamAction::Continue;
      ingest();
    });
    return;
  }
  ingesting_ = false;
  if (action == StreamAction::Continue) {
    ingestProblem_.reset();
    accept(std::move(result.value()));
  } else {
    open().parts = std::move(result.value().parts);
    lastPersist_ = now();
    if (action == StreamAction::Seal) {
      seal();
    }
  }
  report();
  ingest();
}

void StreamPeon::accept(Ingested ingested) {
  const auto batches = std::exchange(batches_, {});
  rows_.add(ingested.rows);
  if (const auto allowed = attempt([&] { checkBadRows(rows_, spec_->tuning); }); !allowed.ok()) {
    noteProblem(haltedBy_, allowed.error());
    feed_.close();
    return;
  }
  if (open().from == open().to) {
    open().began = now();
  }
  open().parts = std::move(ingested.parts);
  for (const auto& batch : batches) {
    open().to[batch.partition] = batch.to;
  }
}

void StreamPeon::seal() {
  if (open().from != open().to) {
    generations_.push_back({open().number + 1, open().to, open().to});
    wanted_ = StreamAction::Continue;
    publish();
  }
}

void StreamPeon::publish() {
  if (firstUnpublished_ == open().number || std::exchange(publishing_, true)) {
    return;
  }
  const auto& generation = generations_[firstUnpublished_ - generations_.front().number];
  offload(
      services_.runtime.drivers(),
      [spec = spec_, context = services_.ingestion(scope_.token()), parts = generation.parts,
       numbering = numbering_] {
        return buildSegments(parts, spec->schema, spec->tuning, *numbering, context);
      },
      [this, &generation](Result<std::vector<SegmentEntry>> segments) {
        segments.ok() ? commit(generation, std::move(segments.value())) : publishLater(segments.error());
      });
}

void StreamPeon::publishLater(const Error& error) {
  noteProblem(publishProblem_, error);
  after(kPublishRetryPause, [this] {
    publishing_ = false;
    publish();
  });
}

void StreamPeon::commit(const Generation& generation, std::vector<SegmentEntry> segments) {
  insist(order_.metadata,
         services_.commitOf(AppendGeneration{order_.stream.key, order_.stream.epoch, generation.number,
                                             generation.from, generation.to, std::move(segments)}),
         [this](Result<Record> record) {
           if (!record.ok()) {
             end(record.error().what());
             return;
           }
           published_ = record.value().streams.at(0).offsets;
           firstUnpublished_ = record.value().streams.at(0).generation;
           publishProblem_.reset();
           publishing_ = false;
           publish();
         });
}

void StreamPeon::reportRegularly() {
  report();
  after(kReportPeriod, [this] { reportRegularly(); });
}

void StreamPeon::report() {
  if (std::exchange(reporting_, true)) {
    return;
  }
  catchUp_.update(open().to, feed_.firstEnds(), now());
  const auto totals = totalsOf(open().parts);
  const OpenGeneration sizes{.number = open().number,
                             .rows = totals.rows,
                             .rowsInMemory = totals.rowsInMemory,
                             .hasRead = open().from != open().to,
                             .age = now() - open().began,
                             .sincePersist = now() - lastPersist_,
                             .unpublished = open().number - firstUnpublished_};
  const auto answered = [this, number = sizes.number,
                         persisted = lastPersist_](Result<StreamDirective> directive) {
    reporting_ = false;
    if (directive.ok()) {
      const bool outdated = number != open().number || persisted != lastPersist_;
      directive.value().action = outdated ? StreamAction::Continue : directive.value().action;
      obey(directive.value());
    } else if (!isTransient(directive.error())) {
      end(directive.error().what());
    }
  };
  request(order_.coordinator,
          ReportStream{order_.stream.key, order_.stream.epoch, self<LiveNodeProtocol>(),
                       checksum(order_.spec), generations_.front().number, sizes, spec_->limits,
                       drainingSince_.has_value(), catchUp_.isBehind()},
          answered, kLongPoll);
}

void StreamPeon::obey(const StreamDirective& directive) {
  while (generations_.front().number < std::min(directive.releaseBelow, firstUnpublished_)) {
    generations_.pop_front();
  }
  handoffProblem_ = directive.handoffProblem;
  if (directive.drain && !drainingSince_) {
    drainingSince_ = now();
    feed_.close();
  }
  const bool holdsNothing = generations_.size() == 1 && open().from == open().to && !ingesting_;
  const bool isMerging = publishing_ && !publishProblem_;
  if (drainingSince_ && (holdsNothing || (now() - *drainingSince_ > kDrainPatience && !isMerging))) {
    end("its spec has changed or ended");
  } else if (!ingestProblem_ || directive.action == StreamAction::Seal) {
    wanted_ = directive.action;
    ingest();
  }
}

void StreamPeon::end(std::string_view reason) {
  log::info("The peon of supervisor [{}] ends: {}", spec_->id.value, reason);
  stop();
}

void StreamPeon::noteProblem(std::optional<std::string>& problem, const Error& error) const {
  if (!std::exchange(problem, error.what())) {
    log::error("Supervisor [{}]: {}", spec_->id.value, error.what());
  }
}

StreamProgress StreamPeon::on(GetProgress /*message*/) const {
  const auto totals = totalsOf(open().parts);
  StreamProgress progress{.offsets = open().to,
                          .published = published_,
                          .rows = rows_,
                          .rowsInMemory = totals.rowsInMemory,
                          .rowsPersisted = totals.rows - totals.rowsInMemory,
                          .problems = feed_.problems()};
  for (std::size_t sealed = 0; sealed + 1 < generations_.size(); ++sealed) {
    progress.rowsSealed += totalsOf(generations_[sealed].parts).rows;
  }
  for (const auto& problem : {haltedBy_, ingestProblem_, publishProblem_, handoffProblem_}) {
    if (problem) {
      progress.problems.push_back(*problem);
    }
  }
  return progress;
}

Status StreamPeon::status() const {
  return {{"supervisor", spec_->id.value},
          {"openGeneration", std::to_string(open().number)},
          {"sealedGenerations", std::to_string(generations_.size() - 1)}};
}

}  // namespace henge
