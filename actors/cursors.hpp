// The running plans of a broker, historical or worker. A plan works only while a fetch is waiting, so a slow
// client holds back the whole query instead of filling a queue.
#pragma once

#include "actors/services.hpp"

namespace henge {

/// Gives the rows of a part of a query that runs elsewhere.
class Sender {
 public:
  virtual ~Sender() = default;

  /// One at a time, up to the last chunk or an error. Calls `then` later, unless it is closed first.
  virtual void fetch(Callback<Chunk> then) = 0;
  /// May be called at any time, and again.
  virtual void close() = 0;
};

struct Fragment {
  std::shared_ptr<Sender> sender;
  /// The number of the Exchange that it feeds.
  std::uint32_t exchange = 0;
};

void addLiveSources(std::vector<SourceTable>& sources, LentRows rows, std::uint32_t origin);

Error queryTimedOut();
Error queryCancelled();

class Cursors {
 public:
  /// Gives a plan's next chunk. Called on any thread, but on one at a time.
  using Producer = std::function<Chunk()>;

  Cursors(Actor& actor, const Services& services) : actor_(actor), services_(services) {}

  /// `senders` feed the plan's Exchanges, and are closed with it.
  CursorId open(Plan plan, const CursorLease& lease, std::vector<SourceTable> sources,
                const std::vector<Fragment>& senders = {});
  /// For a plan without senders that runs in a way of its own.
  CursorId open(const CursorLease& lease, const std::function<Producer(QueryState)>& prepare);
  /// Calls `then` once, perhaps at once.
  void fetch(CursorId id, Callback<Chunk> then);
  void close(CursorId id);

  [[nodiscard]] std::size_t size() const { return cursors_.size(); }
  /// Those that have a thread, even if they were closed and have yet to notice.
  [[nodiscard]] std::size_t atWork() const { return atWork_; }

 private:
  struct Input {
    std::shared_ptr<Sender> sender;
    bool asked = false;
    /// Kept here while the plan runs on another thread.
    std::optional<Chunk> arrived{};
  };

  struct Cursor {
    explicit Cursor(std::stop_source stopping) : scope(std::move(stopping)) {}

    WorkScope scope;
    SteadyTime deadline;
    std::vector<Ticket> lease;
    std::shared_ptr<CoreScheduler::Claim> claim;
    Producer produce;
    /// What the senders feed.
    std::shared_ptr<Execution> execution;
    std::vector<Input> inputs;
    Callback<Chunk> waiting;
    /// Its plan only passes on the rows of one sender, which needs neither a thread nor a core.
    bool isRelay = false;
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
  std::size_t atWork_ = 0;
};

/// The base of the roles that run fragments.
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
