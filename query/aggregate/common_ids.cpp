#include "query/aggregate/common_ids.hpp"

#include "segment/dictionary_order.hpp"

namespace henge {
namespace {

/// The ids of one column name in one datasource.
class DatasourceIds {
 public:
  CommonIds extendTo(std::span<const ColumnPtr> columns, MemoryBudget& memory) {
    forgetDroppedColumns();
    Reservation growth(memory, "Grouping");
    const auto bytesBefore = heapBytes();
    CommonIds ids;
    for (const auto& column : columns) {
      auto& map = maps_[column];
      if (!map) {
        const auto dictionary = column->dictionary();
        growth.resize(heapBytes() - bytesBefore + dictionary->heapBytes());
        map = std::make_shared<const Buffer<std::uint32_t>>(values_.internAll(*dictionary));
        mappedIds_ += map->size();
      }
      ids.maps.push_back(map);
    }
    ids.dictionary = values_.snapshot();
    return ids;
  }

  [[nodiscard]] std::size_t heapBytes() const {
    return values_.heapBytes() + (sizeof(std::uint32_t) * mappedIds_);
  }

 private:
  /// Values cannot be removed one by one, so this starts over once most of them must be dead.
  void forgetDroppedColumns() {
    std::erase_if(maps_, [&](const auto& entry) {
      const bool dropped = entry.first.expired();
      mappedIds_ -= dropped && entry.second ? entry.second->size() : 0;
      return dropped;
    });
    if (values_.size() > (2 * mappedIds_) + 1) {
      *this = {};
    }
  }

  DictionaryBuilder values_;
  std::map<std::weak_ptr<const Column>, CommonIds::Map, std::owner_less<>> maps_;
  std::size_t mappedIds_ = 0;
};

}  // namespace

CommonIds commonIdsOf(std::span<const ColumnPtr> columns) {
  std::vector<DictionaryPtr> distinct;
  std::vector<std::size_t> places;
  for (const auto& column : columns) {
    auto dictionary = column->dictionary();
    auto known =
        std::ranges::find_if(distinct, [&](const auto& other) { return other->sharesIdsWith(*dictionary); });
    places.push_back(static_cast<std::size_t>(known - distinct.begin()));
    if (known == distinct.end()) {
      distinct.push_back(std::move(dictionary));
    } else if ((*known)->size() < dictionary->size()) {
      *known = std::move(dictionary);
    }
  }
  if (distinct.size() == 1) {
    return {distinct[0], std::vector<CommonIds::Map>(columns.size())};
  }
  const auto merged = std::make_shared<const MergedDictionary>(mergeDictionaries(distinct));
  CommonIds ids{merged->dictionary, {}};
  for (const auto place : places) {
    ids.maps.emplace_back(merged, &merged->maps[place]);
  }
  return ids;
}

CommonIds CommonIdCache::find(const std::string& datasource, const std::string& name,
                              std::span<const ColumnPtr> columns) {
  std::unique_lock lock(mutex_);
  auto& slot = slots_.try_emplace({datasource, name}, *memory_).first->second;
  lock.unlock();

  const std::scoped_lock building(slot.building);
  auto known = slot.value.get<DatasourceIds>();
  if (!known) {
    known = std::make_shared<DatasourceIds>();
  }
  auto ids = known->extendTo(columns, *memory_);
  slot.value.put(known, known->heapBytes());
  return ids;
}

}  // namespace henge
