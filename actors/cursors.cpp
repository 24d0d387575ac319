#include "actors/cursors.hpp"

namespace henge {

void addLiveSources(std::vector<SourceTable>& sources, LentRows rows, std::uint32_t origin) {
  const auto description =
      std::make_shared<SegmentDescription>(SegmentDescription{.rollup = std::move(rows.rollup)});
  for (auto& table : rows.tables) {
    sources.push_back({.table = shareTable(std::move(table)), .origin = origin, .description = description});
  }
}

Error queryTimedOut() {
  return {ErrorKind::Timeout, "The query ran past its timeout"};
}

Error queryCancelled() {
  return {ErrorKind::Cancelled, "The query was cancelled"};
}

CursorId Cursors::open(Plan plan, const CursorLease& lease, std::vector<SourceTable> sources,
                       const std::vector<Fragment>& senders) {
  fillLookups(plan, lease.lookups);
  std::vector<std::uint32_t> exchanges;
  std::ranges::transform(senders, std::back_inserter(exchanges), &Fragment::exchange);
  const bool isRelay = plan.as<Exchange>() != nullptr && senders.size() == 1;
  std::shared_ptr<Execution> execution;
  const auto id = open(lease, [&](QueryState state) {
    execution = std::make_shared<Execution>(std::move(plan), std::move(state), std::move(sources), exchanges);
    return [execution] { return execution->nextChunk(); };
  });
  auto& cursor = cursors_.at(id);
  cursor.execution = std::move(execution);
  cursor.isRelay = isRelay;
  for (const auto& fragment : senders) {
    cursor.inputs.push_back({fragment.sender});
  }
  advance(id);
  return id;
}

CursorId Cursors::open(const CursorLease& lease, const std::function<Producer(QueryState)>& prepare) {
  const auto deadline = actor_.now() + lease.timeout;
  const std::stop_source stopping;
  auto claim = std::make_shared<CoreScheduler::Claim>(services_.runtime.scheduler(), lease.options.priority,
                                                      stopping.get_token());
  auto produce =
      prepare({{services_.memory, *claim, services_.runtime.clock(), deadline, stopping.get_token()},
               {services_.memory, services_.files, services_.spillFolder, lease.options.spillAfterBytes},
               &services_.idCache});
  const CursorId id{++lastId_.value};
  auto& cursor = cursors_.try_emplace(id, stopping).first->second;
  cursor.deadline = deadline;
  cursor.claim = std::move(claim);
  cursor.produce = std::move(produce);
  const auto end = [this, id] { close(id); };
  cursor.lease = {actor_.after(lease.timeout, end), actor_.watch(lease.owner, end)};
  return id;
}

void Cursors::fetch(CursorId id, Callback<Chunk> then) {
  const auto found = cursors_.find(id);
  if (found == cursors_.end()) {
    then(queryTimedOut());
    return;
  }
  found->second.waiting = std::move(then);
  advance(id);
}

void Cursors::close(CursorId id) {
  const auto closed = cursors_.extract(id);
  if (!closed) {
    return;
  }
  const auto& cursor = closed.mapped();
  for (const auto ticket : cursor.lease) {
    actor_.cancel(ticket);
  }
  for (const auto& input : cursor.inputs) {
    input.sender->close();
  }
  if (cursor.waiting) {
    cursor.waiting(
        cursor.failure.value_or(actor_.now() >= cursor.deadline ? queryTimedOut() : queryCancelled()));
  }
}

void Cursors::advance(CursorId id) {
  auto& cursor = cursors_.at(id);
  if (cursor.failure) {
    if (cursor.waiting) {
      close(id);
    }
  } else if (!cursor.running && feed(id, cursor) && cursor.waiting) {
    cursor.running = true;
    ++atWork_;
    if (cursor.isRelay) {
      finishRun(id, attempt(std::ref(cursor.produce)));
      return;
    }
    actor_.offload(
        services_.runtime.queries(),
        [claim = cursor.claim, produce = cursor.produce] {
          const CoreScheduler::Driving driving(claim);
          return produce();
        },
        [this, id](Result<Chunk> chunk) { finishRun(id, std::move(chunk)); });
  }
}

bool Cursors::feed(CursorId id, Cursor& cursor) {
  bool fed = true;
  for (std::size_t number = 0; number < cursor.inputs.size(); ++number) {
    auto& input = cursor.inputs[number];
    if (auto arrived = std::exchange(input.arrived, std::nullopt)) {
      cursor.execution->receive(number, std::move(*arrived));
    }
    if (!cursor.execution->wantsFrom(number)) {
      continue;
    }
    fed = false;
    const auto arrive = [this, id, number](Result<Chunk> chunk) {
      const auto found = cursors_.find(id);
      if (found == cursors_.end()) {
        return;
      }
      if (chunk.ok()) {
        auto& from = found->second.inputs[number];
        from.asked = false;
        from.arrived = std::move(chunk.value());
      } else {
        found->second.failure = chunk.error();
      }
      advance(id);
    };
    if (!std::exchange(input.asked, true)) {
      input.sender->fetch(arrive);
    }
  }
  return fed;
}

void Cursors::finishRun(CursorId id, Result<Chunk> chunk) {
  --atWork_;
  const auto found = cursors_.find(id);
  if (found == cursors_.end()) {
    return;
  }
  auto& cursor = found->second;
  cursor.running = false;
  const bool ends = !chunk.ok() || chunk.value().last;
  const auto then = ends || !chunk.value().rows.empty() ? std::exchange(cursor.waiting, nullptr) : nullptr;
  ends ? close(id) : advance(id);
  if (then) {
    then(std::move(chunk));
  }
}

}  // namespace henge
