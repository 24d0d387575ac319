// Quotes the first bad events of an input in its report.
#pragma once

#include "base/text.hpp"
#include "ingest/format/event_sink.hpp"
#include "storage/task_entry.hpp"

namespace henge {

/// Does not count it. Not inlined, since it is called from the loops that make rows.
[[gnu::noinline]] inline void quoteBadRow(RowReport& report, const EventPlace& place, std::string_view input,
                                          std::string_view problem, bool wasKept = true) {
  if (report.samples.size() < RowReport::kMaxSamples) {
    report.samples.push_back({fmt::format("{} {}", place.source, place.number), std::string(problem),
                              excerpt(input, 1000), wasKept});
  }
}

}  // namespace henge
