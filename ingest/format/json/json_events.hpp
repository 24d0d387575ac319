// Reads JSON events into an EventSink, with no allocation for an event. Not thread-safe.
#pragma once

#include <memory>

#include "ingest/format/event_sink.hpp"
#include "ingest/format/flatten/flatten_spec.hpp"

namespace henge {

class JsonEvents {
 public:
  explicit JsonEvents(EventSink& rows, FlattenSpecPtr flatten = nullptr);
  JsonEvents(const JsonEvents&) = delete;
  JsonEvents& operator=(const JsonEvents&) = delete;
  ~JsonEvents();

  /// Objects, or arrays of them, in any layout. Quickest for a single object.
  void readRecord(std::string_view text, const EventPlace& place);

  /// The same, but quickest for an object on each line. `place` moves on by `step` with each line.
  void readLines(std::string_view text, EventPlace place, std::int64_t step = 1);

 private:
  class Parser;

  bool readIfOneEvent(std::string_view text, const EventPlace& place);
  /// Reads up to the first line end that is within no event, and gives how far that is.
  std::size_t readToLineEnd(std::string_view text, EventPlace& place, std::int64_t step);

  EventSink& rows_;
  std::unique_ptr<Parser> parser_;
};

}  // namespace henge
