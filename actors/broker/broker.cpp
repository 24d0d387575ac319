#include "actors/broker/broker.hpp"

#include "actors/broker/describing.hpp"
#include "actors/broker/resuming.hpp"
#include "query/cache/cached_form.hpp"

namespace henge {

void Broker::on(const DirectoryChanged& message) {
  follower_.follow(message.directory);
  loads_.forgetTurns();
  for (const auto& node : message.directory.nodes) {
    storageId_ = node.coordinator ? node.storageId : storageId_;
  }
}

void Broker::on(CheckReady /*message*/) const {
  const auto& view = follower_.view();
  auto missing = view.missingSegments([this](const Server& server) { return canReach(server); });
  // What only other tiers serve is for other brokers.
  const auto isWatched = [&](const SegmentHolder& holder) {
    return view.tiers().rankOf(holder.tier).has_value();
  };
  std::erase_if(missing, [&](const ServedSegment* segment) {
    return !segment->holders.empty() && std::ranges::none_of(segment->holders, isWatched);
  });
  if (!missing.empty()) {
    std::ranges::partial_sort(missing, missing.begin() + std::min(missing.size(), kMostSegmentsNamed), {},
                              &ServedSegment::id);
    throw missingSegmentsError(missing, view.tiers());
  }
  if (const auto& behind = view.cluster().catchingUp; !behind.empty()) {
    fail(ErrorKind::Unavailable, "Supervisor [{}] has yet to read its unpublished rows again",
         behind.front().value);
  }
}

std::uint64_t Broker::on(CountQueries /*message*/) const {
  if (!follower_.hasView()) {
    throw noViewError();
  }
  return std::ranges::count_if(queries_, [](const auto& entry) { return !entry.second->failure; });
}

void Broker::on(OpenQuery message, Reply<QueryStart> reply) {
  const auto timeout = message.lease.timeout;
  auto dispatch = std::make_shared<Dispatch>(
      Dispatch{*this, services_, follower_, cursors_, loads_, now() + timeout, message.lease.options});
  const auto query =
      std::make_shared<Query>(Query{std::move(message), std::move(reply), std::move(dispatch)});
  query->work = planFromView(*query);
  if (!queries_.emplace(query->asked.cursor, query).second) {
    query->start(Error(ErrorKind::Conflict, "Another query has the same cursor"));
    return;
  }
  const auto expire = [this, query] {
    // An opening ends by the same time, and can name the server that it waited for.
    if (!query->isOpening) {
      end(query, queryTimedOut());
    }
  };
  query->lease = {after(timeout, expire), watch(query->asked.lease.owner, [this, query] { end(query); })};
  consultCache(query);
}

Scatter Broker::planFromView(const Query& query) const {
  if (!follower_.hasView()) {
    return {.gap = Gap{GapKind::Segments, noViewError()}};
  }
  checkRepeatedReads(query.asked.plan, follower_.view(), services_.memory.limitBytes());
  auto work = scatter(query.asked.plan, follower_.view(), query.dispatch->choiceTerms());
  work.stale = !follower_.contact().hasCoordinator;
  work.viewVersion = follower_.viewsSeen();
  return work;
}

std::optional<Digest> Broker::resultKeyOf(const Query& query, const Scatter& work) const {
  if (!query.planDigest || !work.inputs) {
    return std::nullopt;
  }
  return digestOf(query.planDigest->value + work.inputs->value + storageId_);
}

void Broker::consultCache(const QueryPtr& query) {
  const auto use = query->asked.lease.options.resultCache;
  std::optional<Digest> key;
  if ((use.reads || use.writes) && query->work.value().inputs) {
    query->planDigest = digestOfPlan(query->asked.plan);
    key = resultKeyOf(*query, query->work.value());
  }
  if (!key || !use.reads) {
    enqueue(query);
    return;
  }
  results_.get(*key, [this, query](std::optional<Blob> answer) {
    if (answer) {
      auto& work = query->work.value();
      query->start(QueryStart(
          OpenedQuery{std::move(work.origins), work.stale, true, std::move(answer), work.viewVersion}));
      end(query);
    } else if (!query->failure) {
      enqueue(query);
    }
  });
}

void Broker::enqueue(const QueryPtr& query) {
  if (admission_.enqueue(query->asked.cursor, query->asked.lease.options.priority)) {
    admitWaiting();
    query->work.reset();
    return;
  }
  ++refusals_;
  query->start(QueryStart(RefusedQuery{
      fmt::format("Too many queries: this broker runs {} at once, and lets {} more wait. Try again later",
                  admission_.limits().running, admission_.limits().queued)}));
  end(query);
}

void Broker::admitWaiting() {
  while (const auto admitted = admission_.admitNext()) {
    open(QueryPtr(queries_.at(*admitted)));
  }
}

void Broker::open(const QueryPtr& query) {
  query->isOpening = true;
  const auto plan = [this, query] { return planFromView(*query); };
  auto work = std::exchange(query->work, std::nullopt);
  openFragments(query->dispatch, work ? Result(std::move(*work)) : attempt(std::ref(plan)), plan,
                [this, query](Result<OpenedFragments> opened) {
                  query->isOpening = false;
                  opened.ok() ? run(query, std::move(opened.value())) : end(query, opened.error());
                });
}

void Broker::run(const QueryPtr& query, OpenedFragments opened) {
  auto& work = opened.work;
  std::vector<Fragment> senders;
  senders.reserve(opened.fragments.size());
  for (const auto& fragment : opened.fragments) {
    senders.push_back({withResumption(query->dispatch, fragment), fragment->target().exchange});
  }
  auto lease = query->dispatch->leaseWith(std::move(work.lookups));
  lease.owner = query->asked.lease.owner;
  query->cursor = cursors_.open(std::move(work.remainder), lease, {}, senders);
  const auto key = resultKeyOf(*query, work);
  query->resultKey = lease.options.resultCache.writes ? key : std::nullopt;
  startWithFirstChunk(
      query,
      {std::move(work.origins), work.stale, key && lease.options.resultCache.reads, {}, work.viewVersion});
}

void Broker::startWithFirstChunk(const QueryPtr& query, OpenedQuery start) {
  cursors_.fetch(query->cursor.value(), [this, query, start = std::move(start)](Result<Chunk> chunk) mutable {
    if (chunk.ok()) {
      query->dispatch->hasAnswered = true;
      query->firstChunk = std::move(chunk.value());
      query->start(QueryStart(std::move(start)));
    } else if (query->dispatch->takeRetry(chunk.error(), query->restarts)) {
      ++restarts_;
      query->cursor.reset();
      open(query);
    } else {
      end(query, chunk.error());
    }
  });
}

void Broker::on(FetchRows message, const Reply<Chunk>& reply) {
  const auto found = queries_.find(message.cursor);
  if (found == queries_.end()) {
    throw queryTimedOut();
  }
  const auto query = found->second;
  const auto fetched = [this, query, reply](Result<Chunk> chunk) { deliver(query, std::move(chunk), reply); };
  if (query->failure) {
    fetched(*query->failure);
  } else if (auto chunk = std::exchange(query->firstChunk, std::nullopt)) {
    fetched(std::move(*chunk));
  } else {
    cursors_.fetch(query->cursor.value(), fetched);
  }
}

void Broker::deliver(const QueryPtr& query, Result<Chunk> chunk, const Reply<Chunk>& reply) {
  const auto key = std::exchange(query->resultKey, std::nullopt);
  const bool isLast = chunk.ok() && chunk.value().last;
  if (key && isLast) {
    // The reply waits, so that whoever has seen an answer finds it cached.
    offload(
        services_.runtime.queries(), [whole = chunk.value()] { return encodeForCache(whole); },
        [this, key, chunk, reply](Result<std::optional<Blob>> encoded) {
          if (encoded.ok() && encoded.value()) {
            results_.put(*key, *encoded.value());
          }
          reply(chunk);
        });
  } else {
    reply(chunk.ok() || !query->failure ? chunk : Result<Chunk>(*query->failure));
  }
  if (isLast || !chunk.ok()) {
    end(query);
  }
}

void Broker::on(CloseCursor message) {
  if (const auto found = queries_.find(message.cursor); found != queries_.end()) {
    end(QueryPtr(found->second));
  }
}

bool Broker::on(const CancelQuery& message) {
  bool found = false;
  for (const auto& [cursor, query] : std::map(queries_)) {
    if (query->asked.id == message.id &&
        message.caller.value_or(query->asked.caller) == query->asked.caller) {
      found = found || !query->failure;
      query->cursor ? halt(query, queryCancelled()) : end(query);
    }
  }
  return found;
}

void Broker::on(DescribeDatasources message, const Reply<Descriptions>& reply) {
  describeDatasources(*this, follower_, std::move(message), reply);
}

bool Broker::on(OfferPlace message) {
  if (!admission_.isWanted(message.cursor)) {
    return false;
  }
  end(QueryPtr(queries_.at(message.cursor)));
  // At once, so that the next offer is not taken for the same waiting query.
  admitWaiting();
  return true;
}

void Broker::halt(const QueryPtr& query, const Error& reason) {
  if (query->failure) {
    return;
  }
  query->failure = reason;
  query->dispatch->hasEnded = true;
  query->start(reason);
  if (query->cursor) {
    cursors_.close(*query->cursor);
  }
  admission_.remove(query->asked.cursor);
  if (admission_.waiting() > 0) {
    after(0ms, [this] { admitWaiting(); });
  }
}

void Broker::end(const QueryPtr& query, const Error& reason) {
  halt(query, reason);
  for (const auto ticket : query->lease) {
    cancel(ticket);
  }
  queries_.erase(query->asked.cursor);
}

Status Broker::status() const {
  const auto version = follower_.hasView() ? follower_.view().cluster().version : 0;
  Status figures{{"viewVersion", std::to_string(version)},
                 {"inContact", follower_.contact().hasCoordinator ? "true" : "false"},
                 {"queries", std::to_string(admission_.running())},
                 {"queriesAtWork", std::to_string(cursors_.atWork())},
                 {"queriesWaiting", std::to_string(admission_.waiting())},
                 {"queriesRefused", std::to_string(refusals_)},
                 {"queriesRestarted", std::to_string(restarts_)}};
  std::ranges::move(results_.status(), std::back_inserter(figures));
  return figures;
}

}  // namespace henge
