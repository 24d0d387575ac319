#include "query/aggregate/common_ids.hpp"

#include <ranges>

#include "segment/dictionary_order.hpp"

namespace henge {
namespace {

/// The ids of one column name in one datasource.
class DatasourceIds {
 public:
  /// Up to `most` of them.
  [[nodiscard]] std::vector<ColumnPtr> unmappedOf(std::span<const ColumnPtr> columns,
                                                  std::size_t most) const {
    std::vector<ColumnPtr> unmapped;
    for (const auto& column : columns) {
      if (unmapped.size() < most && !maps_.contains(column)) {
        unmapped.push_back(column);
      }
    }
    return unmapped;
  }

  void add(const ColumnPtr& column, const Dictionary& dictionary) {
    if (maps_.contains(column)) {
      return;
    }
    auto map = std::make_shared<const Buffer<std::uint32_t>>(values_.internAll(dictionary));
    // Where segments have the same few values, as most have, their rows need no lookup.
    const bool isSame = std::ranges::equal(*map, std::views::iota(0U, dictionary.size()));
    maps_[column] = {isSame ? nullptr : std::move(map), dictionary.size()};
    mappedIds_ += dictionary.size();
  }

  /// All are mapped.
  [[nodiscard]] CommonIds idsOf(std::span<const ColumnPtr> columns) const {
    CommonIds ids{values_.snapshot(), {}};
    for (const auto& column : columns) {
      ids.maps.push_back(maps_.find(column)->second.map);
    }
    return ids;
  }

  [[nodiscard]] std::size_t heapBytes() const {
    constexpr std::size_t kBytesPerMap = 256;
    return values_.heapBytes() + (sizeof(std::uint32_t) * mappedIds_) + (kBytesPerMap * maps_.size());
  }

  /// Values cannot be removed one by one, so this starts over once most of them must be dead.
  void forgetDroppedColumns() {
    std::erase_if(maps_, [&](const auto& entry) {
      const bool dropped = entry.first.expired();
      mappedIds_ -= dropped ? entry.second.ids : 0;
      return dropped;
    });
    if (values_.size() > (2 * mappedIds_) + 1) {
      *this = {};
    }
  }

 private:
  struct Mapped {
    CommonIds::Map map;
    std::uint32_t ids = 0;
  };

  DictionaryBuilder values_;
  std::map<std::weak_ptr<const Column>, Mapped, std::owner_less<>> maps_;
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

std::optional<CommonIds> CommonIdCache::find(const std::string& datasource, const std::string& name,
                                             std::span<const ColumnPtr> columns, const WorkContext& context,
                                             const std::function<bool(std::size_t)>& isTooMuch) {
  std::unique_lock lock(mutex_);
  auto& slot = slots_.try_emplace({datasource, name}, *memory_).first->second;
  lock.unlock();

  std::unique_lock building(slot.building);
  auto known = slot.value.get<DatasourceIds>();
  if (!known) {
    known = std::make_shared<DatasourceIds>();
  }
  known->forgetDroppedColumns();
  for (auto rest = columns;;) {
    const auto unmapped = known->unmappedOf(rest, context.executor.lanes());
    if (unmapped.empty() && rest.size() == columns.size()) {
      return known->idsOf(columns);
    }
    if (unmapped.empty()) {
      // Another query may have started over while the lock was free.
      rest = columns;
      continue;
    }
    rest = {std::ranges::find(rest, unmapped.back()), rest.end()};

    // This work may be paused, so it holds no lock.
    building.unlock();
    std::vector<DictionaryPtr> dictionaries(unmapped.size());
    parallelFor(context.executor, unmapped.size(), [&](std::size_t at, std::size_t) {
      context.throwIfStopped();
      dictionaries[at] = unmapped[at]->dictionary();
    });
    building.lock();
    for (std::size_t at = 0; at < unmapped.size(); ++at) {
      if (isTooMuch(known->heapBytes() + dictionaries[at]->heapBytes())) {
        slot.value.put(nullptr, 0);
        return std::nullopt;
      }
      const Reservation growth(*memory_, "Grouping", dictionaries[at]->heapBytes());
      known->add(unmapped[at], *dictionaries[at]);
    }
    slot.value.put(known, known->heapBytes());
  }
}

}  // namespace henge
