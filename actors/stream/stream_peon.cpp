#include "actors/stream/stream_peon.hpp"

#include "ingest/live_schema.hpp"

namespace henge {

StreamPeon::StreamPeon(const Services& services, Host host, const StartStream& order)
    : worker_(std::move(host.worker)),
      setting_{*this,
               services,
               std::move(host.colleagues),
               std::move(host.overlord),
               order,
               std::make_shared<const StreamSpec>(readStreamSpec(order.supervisor.spec)),
               std::move(host.disk),
               std::move(host.log)},
      replica_(setting_, [this] {
        if (leader_) {
          leader_->advance();
        }
      }) {}

void StreamPeon::on(OpenFragment message, const Reply<RemoteCursor>& reply) {
  // No generation has that number.
  const auto live = message.live.value_or(LiveRead{UINT64_MAX});
  auto [tables, rollup] = on(LendLiveRows{live.firstGeneration});
  request(
      worker_,
      OpenTables{std::move(message.plan), message.lease, std::move(tables), live.origin, std::move(rollup)},
      reply);
}

LentRows StreamPeon::on(LendLiveRows message) const {
  if (replica_.generations().find(message.firstGeneration) == nullptr) {
    fail(ErrorKind::Unavailable, "They have been handed off");
  }
  LentRows rows{.rollup = setting_.spec->schema.rollup};
  for (const auto& generation : replica_.generations().held()) {
    if (generation.number >= message.firstGeneration) {
      std::ranges::transform(generation.parts(), std::back_inserter(rows.tables), &Part::table);
    }
  }
  return rows;
}

LiveRows StreamPeon::on(DescribeLiveRows message) const {
  LiveRows live;
  std::vector<const Table*> tables;
  for (const auto& generation : replica_.generations().held()) {
    for (const auto* parts : {&generation.frozen, &generation.tail}) {
      for (const auto& [table, decodedBytes, memory] : *parts) {
        tables.push_back(&table);
        if (generation.number >= message.firstGeneration && table.rows > 0) {
          live.rows += table.rows;
          live.extent = hull(live.extent, Interval{timeAt(table, 0), timeAt(table, table.rows - 1) + 1ms});
        }
      }
    }
  }
  live.columns = liveSchemaOf(setting_.spec->schema, tables);
  return live;
}

void StreamPeon::on(ReportAgain /*message*/) {
  if (leader_) {
    leader_->report();
  }
}

void StreamPeon::on(CoordinatorChanged /*message*/) {
  if (leader_) {
    leader_->noteCoordinatorChanged();
  }
}

PeonState StreamPeon::on(DescribePeon /*message*/) const {
  PeonState state{.place = {self<StreamPeonProtocol>(), {}, setting_.disk},
                  .stream = setting_.order.stream,
                  .supervisor = setting_.order.supervisor,
                  .epoch = epoch_,
                  .leads = leader_ != nullptr,
                  .firstGeneration = replica_.generations().held().front().number};
  for (const auto& [partition, offset] : replica_.open().to) {
    state.offsetSum += static_cast<std::uint64_t>(offset.value);
  }
  return state;
}

StreamProgress StreamPeon::on(GetProgress /*message*/) const {
  if (!leader_) {
    fail(ErrorKind::Unavailable, "The peon does not lead its group");
  }
  return leader_->progress();
}

void StreamPeon::on(Persist /*message*/) {
  if (leader_) {
    leader_->act(StreamAction::Persist);
  }
}

void StreamPeon::on(HandOff /*message*/) {
  if (leader_) {
    leader_->act(StreamAction::Seal);
  }
}

LiveRejects StreamPeon::on(ReadLiveRejects /*message*/) const {
  if (!leader_ || leader_->isReplaying()) {
    fail(ErrorKind::Unavailable, "The peon does not lead its group yet");
  }
  return {setting_.order.stream, leader_->epoch(), setting_.spec->tuning.maxRejectedBytes,
          replica_.generations().rejects()};
}

void StreamPeon::on(Push message, const Reply<PushOutcome>& reply) {
  leader_ ? leader_->push(std::move(message.events), reply) : reply(PushOutcome{PushOutcome::Verdict::Moved});
}

template <class T>
void StreamPeon::inTurn(const Reply<T>& reply, std::function<void()> action) {
  turns_.emplace_back([reply, action = std::move(action)] {
    if (const auto done = attempt([&] { action(); }); !done.ok()) {
      reply(done.error());
    }
  });
  takeTurns();
}

template <class Work>
void StreamPeon::offloadInTurn(Work work, Callback<ValueOf<Work>> then) {
  isAtWork_ = true;
  offload(setting_.services.runtime.drivers(), std::move(work),
          [this, then = std::move(then)](Result<ValueOf<Work>> result) {
            isAtWork_ = false;
            then(std::move(result));
            takeTurns();
          });
}

void StreamPeon::takeTurns() {
  while (!isAtWork_ && !turns_.empty()) {
    const auto action = std::move(turns_.front());
    turns_.pop_front();
    action();
  }
}

void StreamPeon::on(Lead message, const Reply<Done>& reply) {
  inTurn(reply, [this, message = std::move(message), reply] {
    if (message.stream.epoch < epoch_) {
      fail(ErrorKind::Conflict, "A later epoch has begun");
    }
    if (!leader_) {
      epoch_ = message.stream.epoch;
      tether_.release();
      const bool hasFollowed = std::exchange(stepsApplied_, std::nullopt).has_value();
      leader_ = std::make_unique<Leader>(setting_, replica_, message.stream, hasFollowed);
      leader_->start();
    } else if (leader_->epoch() != message.stream.epoch) {
      fail(ErrorKind::Conflict, "The peon leads another epoch");
    }
    leader_->wantFollowers(message.followers);
    reply(Done{});
  });
}

void StreamPeon::on(Follow message, const Reply<LogRange>& reply) {
  inTurn(reply, [this, message = std::move(message), reply] {
    if (leader_ || message.epoch < epoch_) {
      fail(ErrorKind::Conflict, "Another peon has taken over");
    }
    epoch_ = message.epoch;
    stepsApplied_.reset();
    replica_.restart(message.generation, message.offsets);
    offloadInTurn(
        [log = setting_.log, keepsLog = message.keepsLog] {
          if (log && !keepsLog) {
            log->clear();
          }
          return log && keepsLog ? log->recover() : LogRange();
        },
        [this, reply](Result<LogRange> range) {
          stepsApplied_ = range.ok() ? std::optional<std::uint64_t>(0) : std::nullopt;
          reply(std::move(range));
        });
  });
}

void StreamPeon::on(ApplyStep message, const Reply<Version>& reply) {
  inTurn(reply, [this, sent = std::make_shared<const ApplyStep>(std::move(message)), reply] {
    if (epoch_ && sent->epoch < *epoch_) {
      reply(*epoch_);
      return;
    }
    if (!stepsApplied_ || sent->epoch != epoch_ || sent->number > *stepsApplied_ + 1) {
      fail(ErrorKind::Conflict, "The peon does not follow this leader");
    }
    if (sent->number <= *stepsApplied_) {
      reply(sent->epoch);
      return;
    }
    offloadInTurn(
        [sent, tail = replica_.open().tail, spec = setting_.spec, log = setting_.log,
         &memory = setting_.services.memory]() mutable {
          adoptBatches(sent->step.batches, tail, spec->schema.rollup, memory);
          if (!sent->step.pushes.empty()) {
            log->append(sent->step.pushes);
          }
          return std::move(tail);
        },
        reply.unlessFailed([this, sent, reply](std::vector<Part> tail) {
          replica_.apply(sent->step, std::move(tail));
          stepsApplied_ = sent->number;
          reply(sent->epoch);
        }));
  });
}

Status StreamPeon::status() const {
  return {{"supervisor", setting_.name()},
          {"group", std::to_string(setting_.order.stream.group)},
          {"leads", leader_ ? "true" : "false"},
          {"openGeneration", std::to_string(replica_.open().number)},
          {"openParts", std::to_string(replica_.open().frozen.size() + replica_.open().tail.size())},
          {"partsToIndex", std::to_string(replica_.open().partsToIndex())},
          {"sealedGenerations", std::to_string(replica_.generations().held().size() - 1)}};
}

}  // namespace henge
