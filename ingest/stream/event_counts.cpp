#include "ingest/stream/event_counts.hpp"

namespace henge {

void EventCounts::add(const std::string& source, const RowReport& rows) {
  auto& counts = sources_[source];
  counts.received += rows.rowsSeen();
  counts.dropped += rows.thrownAway;
  counts.unparseable += rows.unparseable;
}

bool EventCounts::hasNews() const {
  return std::ranges::any_of(sources_, [](const auto& source) { return source.second.received > 0; });
}

std::string EventCounts::takeText() {
  std::string text;
  for (auto& [source, counts] : sources_) {
    const auto [received, dropped, unparseable] = std::exchange(counts, {});
    text += fmt::format("{}{}={{receivedCount={}, sentCount={}, droppedCount={}, unparseableCount={}}}",
                        text.empty() ? "" : ", ", source, received, received - dropped - unparseable, dropped,
                        unparseable);
  }
  return "{" + text + "}";
}

}  // namespace henge
