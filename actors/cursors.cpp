#include "actors/cursors.hpp"

namespace henge {
namespace {

Error queryTimedOut() {
  return {ErrorKind::Timeout, "The query ran past its timeout"};
}

}  // namespace

CursorId Cursors::open(Plan plan, const CursorLease& lease, std::vector<SourceTable> sources,
                       const std::vector<Fragment>& senders) {
  fillLookups(plan, lease.lookups);
  const CursorId id{++lastId_.value};
  auto& cursor = cursors_[id];
  cursor.deadline = actor_.now() + lease.timeout;
  std::vector<std::uint32_t> exchanges;
  for (const auto& sender : senders) {
    cursor.senders.push_back({sender});
    exchanges.push_back(sender.exchange);
  }
  QueryState state{services_.work(cursor.scope.token(), cursor.deadline),
                   {services_.memory, services_.files, services_.spillFolder, lease.options.spillAfterBytes},
                   &services_.idCache};
  cursor.execution =
      std::make_shared<Execution>(std::move(plan), std::move(state), std::move(sources), exchanges);
  const auto end = [this, id] { close(id); };
  cursor.lease = {actor_.after(lease.timeout, end), actor_.watch(lease.owner, end)};
  advance(id);
  return id;
}

void Cursors::fetch(CursorId id, Reply<Chunk> reply) {
  const auto found = cursors_.find(id);
  if (found == cursors_.end()) {
    throw queryTimedOut();
  }
  found->second.waiting = std::move(reply);
  advance(id);
}

void Cursors::close(CursorId id) {
  const auto closed = cursors_.extract(id);
  if (!closed) {
    return;
  }
  const auto& cursor = closed.mapped();
  if (cursor.waiting) {
    const Error cancelled(ErrorKind::Cancelled, "The query was cancelled");
    (*cursor.waiting)(cursor.failure.value_or(actor_.now() >= cursor.deadline ? queryTimedOut() : cancelled));
  }
  for (const auto ticket : cursor.lease) {
    actor_.cancel(ticket);
  }
  for (const auto& sender : cursor.senders) {
    if (!sender.finished) {
      actor_.notify(sender.cursor.host, CloseCursor{sender.cursor.id});
    }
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
    actor_.offload(
        services_.runtime.drivers(), [execution = cursor.execution] { return execution->nextChunk(); },
        [this, id](Result<Chunk> chunk) { finishRun(id, std::move(chunk)); });
  }
}

bool Cursors::feed(CursorId id, Cursor& cursor) {
  bool fed = true;
  for (std::size_t number = 0; number < cursor.senders.size(); ++number) {
    auto& sender = cursor.senders[number];
    if (auto arrived = std::exchange(sender.arrived, std::nullopt)) {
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
      auto& from = found->second.senders[number];
      if (chunk.ok()) {
        from.asked = false;
        from.finished = chunk.value().last;
        from.arrived = std::move(chunk.value());
      } else if (chunk.error().kind() == ErrorKind::Unavailable) {
        found->second.failure = Error(ErrorKind::Unavailable,
                                      fmt::format("Cannot read {}: {}", from.holds, chunk.error().what()));
      } else {
        found->second.failure = chunk.error();
      }
      advance(id);
    };
    if (!std::exchange(sender.asked, true)) {
      actor_.request(sender.cursor.host, FetchRows{sender.cursor.id}, arrive,
                     cursor.deadline - actor_.now() + 1s);
    }
  }
  return fed;
}

void Cursors::finishRun(CursorId id, Result<Chunk> chunk) {
  const auto found = cursors_.find(id);
  if (found == cursors_.end()) {
    return;
  }
  auto& cursor = found->second;
  cursor.running = false;
  const bool ends = !chunk.ok() || chunk.value().last;
  if (cursor.waiting && (ends || !chunk.value().rows.empty())) {
    (*cursor.waiting)(std::move(chunk));
    cursor.waiting.reset();
  }
  ends ? close(id) : advance(id);
}

}  // namespace henge
