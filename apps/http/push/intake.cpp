#include "apps/http/push/intake.hpp"

namespace henge::http {
namespace {

/// Since the size of a packed body is known only afterwards.
constexpr std::size_t kMaxCutting = 2;
/// What a request costs besides its body, so that small ones are bounded too.
constexpr std::size_t kBytesPerRequest = 4 * kKiB;

MessageBatch batchOf(const PostedEvents& posted, std::optional<PushKey> key) {
  MessageBatch batch{.push = PushHead{posted.isJson, key}};
  std::size_t bytes = 0;
  batch.messages.reserve(posted.events.size());
  for (const auto event : posted.events) {
    batch.messages.push_back({{std::ssize(batch.messages) + 1}, static_cast<std::uint32_t>(event.size())});
    bytes += event.size();
  }
  std::string payloads;
  payloads.reserve(bytes + kInputPadding);
  for (const auto event : posted.events) {
    payloads += event;
  }
  batch.payloads = Blob(std::move(payloads.append(kInputPadding, ' ')));
  return batch;
}

CutPush cutBody(PostedBody body, const std::string& datasource, std::optional<PushKey> key) {
  const auto posted = readPostedEvents(std::move(body));
  CutPush cut;
  if (!datasource.empty()) {
    cut.batches.emplace_back(datasource, batchOf(posted, key));
    return cut;
  }
  for (const auto& [name, events] : splitByDatasource(posted)) {
    cut.batches.emplace_back(name, batchOf(events, key));
  }
  return cut;
}

std::size_t bytesOf(const CutPush& cut) {
  std::size_t bytes = 0;
  for (const auto& [datasource, batch] : cut.batches) {
    bytes += batch.payloads.size() + (batch.messages.size() * sizeof(MessageBatch::Message));
  }
  return bytes;
}

Error noRoomError() {
  return {ErrorKind::Unavailable, "This node is overloaded with pushes that await their answer"};
}

}  // namespace

std::shared_ptr<const void> PushIntake::reserve(std::size_t bytes) {
  const auto limit = std::max(gateway_.services().memory.limitBytes() / 16, 16 * kMiB);
  if (*heldBytes_ >= limit) {
    return nullptr;
  }
  bytes += kBytesPerRequest;
  *heldBytes_ += bytes;
  return {heldBytes_.get(), [held = heldBytes_, bytes](const void* /*counter*/) { *held -= bytes; }};
}

void PushIntake::cut(PostedBody body, std::string datasource, std::optional<PushKey> key,
                     Callback<CutPush> then) {
  const auto room = std::make_shared<std::shared_ptr<const void>>(reserve(body.bytes.size()));
  if (!*room) {
    then(noRoomError());
    return;
  }
  body.roomBytes = roomPerBody(gateway_.services().memory.limitBytes());
  auto work = [body = std::make_shared<PostedBody>(std::move(body)), datasource = std::move(datasource),
               key] { return cutBody(std::move(*body), datasource, key); };
  auto done = [this, room, then = std::move(then)](Result<CutPush> cut) {
    --cutting_;
    room->reset();
    if (cut.ok()) {
      cut.value().room = reserve(bytesOf(cut.value()));
    }
    cutNext();
    then(!cut.ok() || cut.value().room ? std::move(cut) : noRoomError());
  };
  waiting_.emplace_back([this, work = std::move(work), done = std::move(done)] {
    gateway_.offload(gateway_.services().runtime.drivers(), work, done);
  });
  cutNext();
}

void PushIntake::cutNext() {
  if (cutting_ < kMaxCutting && !waiting_.empty()) {
    ++cutting_;
    waiting_.front()();
    waiting_.pop_front();
  }
}

}  // namespace henge::http
