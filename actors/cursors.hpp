// The running plans of a broker, historical or worker. A plan works only while a fetch is waiting, so a slow
// client holds back the whole query instead of filling a queue.
#pragma once

#include "actors/services.hpp"

namespace henge {

/// A part of a query that another actor runs.
struct Fragment {
  RemoteCursor cursor;
  /// For an error, if that actor is lost.
  std::string holds;
  /// The number of the Exchange that it feeds.
  std::uint32_t exchange = 0;
};

class Cursors {
 public:
  Cursors(Actor& actor, const Services& services) : actor_(actor), services_(services) {}

  /// `senders` feed the plan's Exchanges, and are closed with it.
  CursorId open(Plan plan, const CursorLease& lease, std::vector<SourceTable> sources,
                const std::vector<Fragment>& senders = {});
  void fetch(CursorId id, Reply<Chunk> reply);
  void close(CursorId id);

  [[nodiscard]] std::size_t size() const { return cursors_.size(); }

 private:
  struct Sender : Fragment {
    bool asked = false;
    bool finished = false;
    /// Kept here while the plan runs on another thread.
    std::optional<Chunk> arrived{};
  };

  struct Cursor {
    WorkScope scope;
    SteadyTime deadline;
    std::vector<Ticket> lease;
    std::shared_ptr<Execution> execution;
    std::vector<Sender> senders;
    std::optional<Reply<Chunk>> waiting;
    bool running = false;
    std::optional<Error> failure;
  };

  void advance(CursorId id);
  /// False if a chunk has yet to come.
  bool feed(CursorId id, Cursor& cursor);
  void finishRun(CursorId id, Result<Chunk> chunk);

  Actor& actor_;
  const Services& services_;
  CursorId lastId_;
  std::map<CursorId, Cursor> cursors_;
};

/// The base of the roles that host cursors.
class CursorActor : public Actor {
 public:
  explicit CursorActor(const Services& services) : cursors_(*this, services) {}

  void on(FetchRows message, Reply<Chunk> reply) { cursors_.fetch(message.cursor, std::move(reply)); }
  void on(CloseCursor message) { cursors_.close(message.cursor); }

 protected:
  Cursors& cursors() { return cursors_; }
  [[nodiscard]] const Cursors& cursors() const { return cursors_; }

 private:
  Cursors cursors_;
};

}  // namespace henge
