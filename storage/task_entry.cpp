#include "storage/task_entry.hpp"

#include "base/iso_time.hpp"

namespace henge {

void RowReport::add(const RowReport& other) {
  processed += other.processed;
  processedWithError += other.processedWithError;
  unparseable += other.unparseable;
  thrownAway += other.thrownAway;
  bytes += other.bytes;
  samples.insert(samples.end(), other.samples.begin(), other.samples.end());
  samples.resize(std::min(samples.size(), kMaxSamples));
}

void TaskProgress::note(Timestamp time, std::string_view line) {
  log += fmt::format("{} {}\n", formatTime(time), line);
}

void TaskProgress::advanceTo(const TaskProgress& later) {
  if (later.log.starts_with(log)) {
    *this = later;
  }
}

RowReport TaskProgress::rows() const {
  RowReport all;
  for (const auto& peon : peons) {
    all.add(peon.rows);
  }
  return all;
}

}  // namespace henge
