#include "storage/task_entry.hpp"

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

}  // namespace henge
