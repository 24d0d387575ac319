// Reading lookups. They are changed by a Commit, and reach the brokers with the cluster's view.
#pragma once

#include "messages/protocol.hpp"
#include "storage/lookups.hpp"

namespace henge {

struct ListLookups {
  static constexpr std::string_view kPurpose = "List those of these lookups that you have";
  using Answer = Lookups;

  LookupFilter filter{};
  bool withTables = false;

  [[nodiscard]] Lookups answerFrom(const Lookups& lookups) const {
    const auto selected = filter.select(lookups);
    return withTables ? selected : withoutTables(selected, digestsOf(selected));
  }
};
HENGE_FIELDS(ListLookups, filter, withTables)

}  // namespace henge
