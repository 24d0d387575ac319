#include "ingest/stream/batch_halves.hpp"

#include "ingest/format/event_sink.hpp"

namespace henge {
namespace {

template <class T>
std::vector<T> cutOffHalf(std::vector<T>& items) {
  const auto middle = items.begin() + (std::ssize(items) / 2);
  std::vector<T> second(std::make_move_iterator(middle), std::make_move_iterator(items.end()));
  items.erase(middle, items.end());
  return second;
}

}  // namespace

std::vector<MessageBatch> takeSecondHalf(std::vector<MessageBatch>& batches) {
  if (batches.size() > 1) {
    return cutOffHalf(batches);
  }
  auto& first = batches.at(0);
  if (first.push || first.messages.size() < 2) {
    return {};
  }
  auto second = first;
  second.messages = cutOffHalf(first.messages);
  first.to = second.from = second.messages.front().offset;
  std::size_t bytes = 0;
  for (const auto& message : first.messages) {
    bytes += message.bytes;
  }
  second.payloads = first.payloads.slice(bytes, first.payloads.size() - bytes);
  first.payloads = first.payloads.slice(0, bytes + kInputPadding);
  return {std::move(second)};
}

}  // namespace henge
