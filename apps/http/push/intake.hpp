// Turns the bodies of pushes into batches off the gateway's thread, and bounds the bytes that they hold.
#pragma once

#include <deque>

#include "apps/http/gateway.hpp"
#include "ingest/post/posted_events.hpp"

namespace henge::http {

struct CutPush {
  /// In the order of the datasources' names.
  std::vector<std::pair<std::string, MessageBatch>> batches;
  /// They count against the bound for as long as this lives.
  std::shared_ptr<const void> room{};
};

class PushIntake {
 public:
  explicit PushIntake(Gateway& gateway) : gateway_(gateway) {}

  /// On its way a body is also held as a batch, a frame of the log and rows.
  static std::size_t roomPerBody(std::size_t memoryBytes) { return memoryBytes / 8; }

  /// An empty datasource is to be taken from each event. Fails as readPostedEvents() does, and with
  /// Unavailable if there is no room.
  void cut(PostedBody body, std::string datasource, std::optional<PushKey> key, Callback<CutPush> then);

 private:
  /// Null once the bound is reached. The last body may overshoot it, or small ones would starve a large one.
  std::shared_ptr<const void> reserve(std::size_t bytes);
  void cutNext();

  Gateway& gateway_;
  const std::shared_ptr<std::atomic<std::size_t>> heldBytes_ = std::make_shared<std::atomic<std::size_t>>();
  std::deque<std::function<void()>> waiting_;
  std::size_t cutting_ = 0;
};

}  // namespace henge::http
