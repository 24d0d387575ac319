// Catalog entries and changes for tests. Times are whole hours from the epoch.
#pragma once

#include "storage/transaction.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {

inline constexpr Timestamp kNow = fromMillis(1'700'000'000'000);

inline Interval hours(int start, int end) {
  return {Timestamp(start * 1h), Timestamp(end * 1h)};
}

inline SegmentEntry segmentOf(const std::string& id, Interval interval, std::string datasource = "wiki") {
  return {.file = {{id}, "segments/" + id}, .datasource = std::move(datasource), .interval = interval};
}

inline SubmitTask submitOf(const std::string& id) {
  return {{{id}, "index", "wiki", TaskEffect::Replace}, "the spec of " + id};
}

inline StreamKey wikiStream() {
  return {"wiki", {"edits"}};
}

/// Of partitions 0, 1 and so on.
inline Offsets offsetsOf(std::initializer_list<std::int64_t> positions) {
  Offsets offsets;
  for (const auto position : positions) {
    offsets.emplace(Partition{"topic", static_cast<std::int32_t>(offsets.size())}, Offset{position});
  }
  return offsets;
}

}  // namespace henge::test
