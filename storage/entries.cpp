#include "storage/entries.hpp"

#include "base/iso_time.hpp"

namespace henge {

SegmentId segmentIdOf(const std::string& datasource, const Interval& interval, Version version,
                      std::uint32_t partition) {
  return {fmt::format("{}_{}_{}_{}{}", datasource, formatTime(interval.start), formatTime(interval.end),
                      formatTime(version.value), partition == 0 ? "" : fmt::format("_{}", partition))};
}

}  // namespace henge
