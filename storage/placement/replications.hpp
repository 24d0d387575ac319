// What the rules ask for each segment at one moment. Segments of one rule share an entry.
#pragma once

#include "storage/placement.hpp"
#include "storage/retention/rule_book.hpp"

namespace henge {

class Replications {
 public:
  Replications(const std::map<std::string, std::string>& settings, Timestamp now)
      : book_(settings), now_(now) {}

  /// Its place in all(). A segment that no rule loads gets an entry that names no tier.
  std::uint32_t numberFor(const std::string& datasource, const Interval& segment);

  [[nodiscard]] const std::vector<Replication>& all() const { return all_; }

 private:
  RuleBook book_;
  Timestamp now_;
  /// By datasource, with the number of the first; the others follow it.
  std::map<std::string, std::pair<Rules, std::uint32_t>> rules_;
  std::vector<Replication> all_;
};

}  // namespace henge
