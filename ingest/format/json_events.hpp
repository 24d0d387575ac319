// Reads JSON events into an EventSink, with no tree or map for an event. Not thread-safe.
#pragma once

#include <memory>

#include "ingest/format/event_sink.hpp"

namespace henge {

class JsonEvents {
 public:
  explicit JsonEvents(EventSink& rows);
  JsonEvents(const JsonEvents&) = delete;
  JsonEvents& operator=(const JsonEvents&) = delete;
  ~JsonEvents();

  /// A record of one or more objects, which may span lines.
  void readRecord(std::string_view text, const EventPlace& place);

  /// A record on each line. `place` moves on by `step` with each.
  void readLines(std::string_view text, EventPlace place, std::int64_t step = 1);

 private:
  class Parser;

  EventSink& rows_;
  std::unique_ptr<Parser> parser_;
};

}  // namespace henge
