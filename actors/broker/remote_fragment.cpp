#include "actors/broker/remote_fragment.hpp"

namespace henge {
namespace {

/// By how much the server's idea of the query's deadline may come before the broker's.
constexpr Millis kDeadlineSlack = 100ms;

}  // namespace

void RemoteFragment::open(Callback<Done> then) {
  auto& broker = dispatch_->broker;
  dispatch_->loads.addWork(target_.server.address, target_.fragment.segments.size());
  const auto timer = broker.after(kOpeningPatience, [self = shared_from_this()] {
    self->isOverdue_ = true;
    self->dispatch_->loads.addOverdue(self->target_.server.address);
  });
  auto message = target_.fragment;
  message.lease = dispatch_->leaseWith(std::move(message.lease.lookups));
  broker.request(
      target_.server, std::move(message),
      [self = shared_from_this(), timer, then = std::move(then)](Result<RemoteCursor> cursor) {
        self->dispatch_->broker.cancel(timer);
        self->opened(std::move(cursor), then);
      },
      std::min<Millis>(dispatch_->timeLeft(), kRequestTimeout));
}

void RemoteFragment::opened(Result<RemoteCursor> cursor, const Callback<Done>& then) {
  if (isOverdue_) {
    dispatch_->loads.removeOverdue(target_.server.address);
  }
  if (cursor.ok()) {
    cursor_ = std::move(cursor.value());
  }
  if (hasEnded_) {
    close();
  } else {
    then(cursor.ok() ? Result(Done{}) : blame(cursor.error().kind(), cursor.error().what()));
  }
}

void RemoteFragment::fetch(Callback<Chunk> then) {
  const auto arrived = [self = shared_from_this(), then = std::move(then)](Result<Chunk> chunk) {
    if (self->hasEnded_) {
      return;
    }
    if (chunk.ok() && chunk.value().last) {
      self->cursor_.reset();
      self->end();
    }
    then(chunk.ok() ? std::move(chunk) : self->fetchFailed(chunk.error()));
  };
  dispatch_->broker.request(cursor_.value().host, FetchRows{cursor_->id}, arrived,
                            dispatch_->timeLeft() + 1s);
}

Error RemoteFragment::fetchFailed(const Error& error) {
  const auto kind = error.kind();
  if (kind == ErrorKind::Unavailable || kind == ErrorKind::Corrupt) {
    return blame(kind, error.what());
  }
  // A server closes a broker's cursors when their link breaks, though it may be back by the next fetch.
  const bool wasClosed = kind == ErrorKind::Timeout || kind == ErrorKind::Cancelled;
  return wasClosed && dispatch_->timeLeft() > kDeadlineSlack
             ? blame(ErrorKind::Unavailable, "The server was out of contact, and has given the query up")
             : error;
}

Error RemoteFragment::blame(ErrorKind kind, std::string_view cause) {
  dispatch_->noteFailure(target_.server, Error(kind, std::string(cause)));
  return {kind, fmt::format("Cannot read {}: {}", target_.holds(), cause)};
}

void RemoteFragment::close() {
  if (const auto cursor = std::exchange(cursor_, std::nullopt)) {
    dispatch_->broker.notify(cursor->host, CloseCursor{cursor->id});
  }
  end();
}

void RemoteFragment::end() {
  if (!std::exchange(hasEnded_, true)) {
    dispatch_->loads.removeWork(target_.server.address, target_.fragment.segments.size());
  }
}

}  // namespace henge
