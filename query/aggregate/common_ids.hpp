// Ids that mean the same in every table of a query, so that grouping across segments is an array lookup.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "base/work_context.hpp"
#include "segment/column.hpp"

namespace henge {

struct CommonIds {
  using Map = std::shared_ptr<const Buffer<std::uint32_t>>;

  DictionaryPtr dictionary;
  /// For each column, from its ids to the common ones. Null where they are the same.
  std::vector<Map> maps;
};

/// Computed afresh. There is at least one column.
CommonIds commonIdsOf(std::span<const ColumnPtr> columns);

/// A node's common ids for stored columns, built as queries need them. Thread-safe.
class CommonIdCache {
 public:
  explicit CommonIdCache(MemoryBudget& memory) : memory_(&memory) {}

  /// Decodes only the dictionaries that it has not seen. Null if the ids outgrow what `isTooMuch` allows.
  std::optional<CommonIds> find(const std::string& datasource, const std::string& name,
                                std::span<const ColumnPtr> columns, const WorkContext& context,
                                const std::function<bool(std::size_t bytes)>& isTooMuch);

 private:
  struct Slot {
    explicit Slot(MemoryBudget& memory) : value(memory) {}

    std::mutex building;
    CacheSlot value;
  };

  MemoryBudget* memory_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, Slot> slots_;
};

}  // namespace henge
