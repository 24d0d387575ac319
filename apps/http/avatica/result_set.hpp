// The rows of a running query, which a JDBC client takes a frame at a time. Use it only on the gateway's
// thread.
//
// It reads about one chunk ahead of the client, so a short answer gives its place on the broker back at once.
#pragma once

#include <deque>

#include "apps/http/avatica/frame.hpp"
#include "apps/http/query_cursor.hpp"
#include "apps/http/sql_planning.hpp"

namespace henge::http::avatica {

struct Frame {
  std::string json;
  bool done = false;
};

class ResultSet : public std::enable_shared_from_this<ResultSet> {
 public:
  ResultSet(const InquiryPtr& inquiry, const PlannedSql& planned, std::optional<std::uint64_t> maxRows);

  void open(sql::PlannedQuery query);

  /// Gives a frame without rows if none come soon, so that the client's socket does not time out.
  /// Throws unless `offset` is that of the next row.
  void read(std::uint64_t offset, std::optional<std::uint64_t> wantedRows, std::stop_token abandoned,
            Callback<Frame> then);

  /// Throws unless `offset` is that of the next row.
  void expectOffset(std::uint64_t offset) const;

  /// Frees the query and the rows. Reads fail for this reason from now on.
  void close(const Error& reason);

  /// Closes, if its query keeps a place for which another waits, or was refused.
  void offerPlace(const Error& reason);

  [[nodiscard]] bool isBeingRead() const { return reader_.has_value(); }
  [[nodiscard]] bool isDone() const { return !isRunning_ && tables_.empty() && !failure_; }

 private:
  struct Reader {
    std::size_t wantedRows;
    Callback<Frame> then;
    Ticket patience;
  };

  /// A callback that goes on with `next`, unless this is closed or the result is a failure.
  template <class T>
  Callback<std::decay_t<T>> whenDone(void (ResultSet::*next)(T));

  void started(QueryStart start);
  void fetched(Chunk chunk);
  void written(const WrittenRows& rows);
  void advance();
  void write();
  void answer(Result<Frame> frame);

  Gateway& gateway_;
  QueryCursor cursor_;
  std::shared_ptr<const RowFormat> format_;
  /// How many more the query may add to tables_.
  std::uint64_t rowsAllowed_;
  std::uint64_t offset_ = 0;
  /// What the client has yet to take.
  std::deque<TableSlice> tables_;
  std::size_t heldBytes_ = 0;
  Reservation memory_;
  std::optional<Reader> reader_;
  std::optional<Error> failure_;
  bool isRunning_ = true;
  bool awaitsBroker_ = true;
  bool isWriting_ = false;
};

}  // namespace henge::http::avatica
