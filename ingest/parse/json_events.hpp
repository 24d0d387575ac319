// Reads JSON events into a RowBuilder, with no tree or map for an event. Not thread-safe.
#pragma once

#include "ingest/parse/row_builder.hpp"

namespace henge {

/// This many bytes past the end of any text given must be readable.
inline constexpr std::size_t kInputPadding = 64;

class JsonEvents {
 public:
  explicit JsonEvents(RowBuilder& rows);
  JsonEvents(const JsonEvents&) = delete;
  JsonEvents& operator=(const JsonEvents&) = delete;
  ~JsonEvents();

  /// A record of one or more objects, which may span lines.
  void readRecord(std::string_view text, const EventPlace& place);

  /// A record on each line. `place` moves on by `step` with each.
  void readLines(std::string_view text, EventPlace place, std::int64_t step = 1);

 private:
  class Parser;

  RowBuilder& rows_;
  std::unique_ptr<Parser> parser_;
};

}  // namespace henge
