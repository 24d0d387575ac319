// A query on a broker, whose rows are pulled a chunk at a time. Use it only on the gateway's thread.
#pragma once

#include "apps/http/inquiry.hpp"

namespace henge::http {

class QueryCursor {
 public:
  /// The timeout counts from now.
  QueryCursor(InquiryPtr inquiry, Millis timeout, QueryOptions options);
  QueryCursor(const QueryCursor&) = delete;
  QueryCursor& operator=(const QueryCursor&) = delete;

  /// Admits the plan, takes a place under the limits and chooses the broker. Calls `then` once: at once only
  /// for success.
  void admit(const Plan& plan, Callback<Done> then);

  /// After admit(). Call it again only when the query before has ended. The cursor must live until its
  /// callbacks are called, so let them share it.
  void open(Plan plan, Callback<QueryStart> then);
  /// After an OpenedQuery, one at a time, up to the chunk that is the last.
  void fetch(Callback<Chunk> then);
  /// Ends the query, even one that is still waiting. Not needed after the last chunk.
  void close() const;
  /// The same, but another may be opened.
  void endQuery() const;
  /// Ends the query if another waits for its place on the broker, and only then calls back.
  void offerPlace(std::function<void()> whenTaken) const;

  [[nodiscard]] Gateway& gateway() const { return gateway_; }
  [[nodiscard]] Inquiry& inquiry() const { return *inquiry_; }
  [[nodiscard]] const std::string& id() const { return inquiry_->record().id; }
  /// Does what close() does, but on any thread, and even when the cursor has gone.
  [[nodiscard]] std::function<void()> closer() const;

 private:
  /// Outlives the cursor, for those who may close it.
  struct Link {
    /// Null until it is chosen.
    Ref<BrokerProtocol> broker{};
    CursorId cursor;
    std::optional<Error> closedFor{};

    void endQuery(Actor& gateway) const;
    void close(Actor& gateway, const Error& reason);
  };

  /// Whether it is, in which case `then` is told so later.
  template <class T>
  bool refuseIfClosed(const Callback<T>& then) const;

  /// Longer than the query has, so that the broker's own error comes first.
  [[nodiscard]] Millis patience() const { return deadline_ - gateway_.now() + 2s; }

  Gateway& gateway_;
  InquiryPtr inquiry_;
  SteadyTime deadline_;
  QueryOptions options_;
  std::shared_ptr<Link> link_;
  std::optional<Blob> cached_;
};

/// Stops the caller's queries of the id in the path, or for an admin anyone's, on every broker and in other
/// clusters. Their next fetch fails as cancelled. A broker that does not answer counts as having found one.
void cancelQueries(const Call& call, std::function<void(bool found)> then);

}  // namespace henge::http
