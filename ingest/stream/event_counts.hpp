// The four counts that Tranquility logs for each topic, in its form. Not thread-safe.
#pragma once

#include <map>

#include "storage/task_entry.hpp"

namespace henge {

class EventCounts {
 public:
  void add(const std::string& source, const RowReport& rows);

  /// Until the first source is added.
  [[nodiscard]] bool empty() const { return sources_.empty(); }
  [[nodiscard]] bool hasNews() const;

  /// What has been counted since the last call. A source stays listed, so that its silence shows as zeros.
  std::string takeText();

 private:
  struct Counts {
    std::uint64_t received = 0;
    std::uint64_t dropped = 0;
    std::uint64_t unparseable = 0;
  };

  std::map<std::string, Counts> sources_;
};

}  // namespace henge
