// One server's part of a query, as the broker sees it. It counts as that server's work from its opening to
// its end, and a failure of the server is noted against it.
#pragma once

#include "actors/broker/dispatch.hpp"

namespace henge {

/// Opening does no work on rows, so a server that takes longer is frozen, cut off or swamped.
inline constexpr Millis kOpeningPatience = 1s;

class RemoteFragment final : public Sender, public std::enable_shared_from_this<RemoteFragment> {
 public:
  RemoteFragment(DispatchPtr dispatch, Scatter::Target target)
      : dispatch_(std::move(dispatch)), target_(std::move(target)) {}

  /// Calls `then` later, unless it is closed first.
  void open(Callback<Done> then);
  void fetch(Callback<Chunk> then) override;
  /// Even while it opens.
  void close() override;

  [[nodiscard]] const Scatter::Target& target() const { return target_; }
  [[nodiscard]] bool isOpen() const { return cursor_.has_value(); }

 private:
  void opened(Result<RemoteCursor> cursor, const Callback<Done>& then);
  Error fetchFailed(const Error& error);
  Error blame(ErrorKind kind, std::string_view cause);
  void end();

  DispatchPtr dispatch_;
  Scatter::Target target_;
  std::optional<RemoteCursor> cursor_;
  bool isOverdue_ = false;
  bool hasEnded_ = false;
};

}  // namespace henge
