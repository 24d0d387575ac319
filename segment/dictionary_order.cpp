#include "segment/dictionary_order.hpp"

#include <algorithm>

#include "base/short_text.hpp"
#include "segment/kernels.hpp"

namespace henge {
namespace {

/// The distinct ids, ascending and starting with null. Rewrites `ids` as places in that list.
Buffer<std::uint32_t> renumberIds(std::span<std::uint32_t> ids, std::uint32_t dictionarySize) {
  Buffer<std::uint32_t> used{kNullId};
  if (ids.size() * 32 < dictionarySize) {
    used.insert(used.end(), ids.begin(), ids.end());
    std::ranges::sort(used);
    used.erase(std::ranges::unique(used).begin(), used.end());
    for (auto& id : ids) {
      id = static_cast<std::uint32_t>(std::ranges::lower_bound(used, id) - used.begin());
    }
    return used;
  }
  Buffer<std::uint32_t> places(dictionarySize, 0);
  for (const auto id : ids) {
    places[id] = 1;
  }
  places[kNullId] = kNullId;
  for (std::uint32_t id = 1; id < dictionarySize; ++id) {
    if (places[id] != 0) {
      places[id] = static_cast<std::uint32_t>(used.size());
      used.push_back(id);
    }
  }
  if (used.size() < dictionarySize) {
    remapIds(ids, places);
  }
  return used;
}

/// `ids` are distinct, and start with null.
DictionaryPtr pickEntries(const Dictionary& from, std::span<const std::uint32_t> ids, bool sorted) {
  Dictionary::Storage storage;
  storage.offsets.resize(ids.size() + 1);
  for (std::size_t at = 1; at < ids.size(); ++at) {
    storage.offsets[at + 1] = storage.offsets[at] + from[ids[at]].size();
  }
  storage.bytes.resize(storage.offsets.back());
  for (std::size_t at = 1; at < ids.size(); ++at) {
    copyText(from[ids[at]], storage.bytes.data() + storage.offsets[at]);
  }
  return Dictionary::of(std::move(storage), sorted);
}

/// Eight bytes from `depth` on, padded with zeros, as a number that sorts as they do.
std::uint64_t wordAt(std::string_view text, std::size_t depth) {
  std::uint64_t word = 0;
  if (depth + sizeof word <= text.size()) {
    word = loadUnaligned<std::uint64_t>(text.data() + depth);
  } else if (depth < text.size()) {
    std::memcpy(&word, text.data() + depth, text.size() - depth);
  }
  return __builtin_bswap64(word);
}

/// Sorts on eight bytes at a time, which vector instructions do several times faster than comparing strings.
template <class TextOf>
void sortByText(std::span<kernels::KeyedItem> items, std::size_t depth, const TextOf& textOf) {
  if (items.size() < 16 || depth >= 64) {
    std::ranges::sort(items, {}, textOf);
    return;
  }
  bool differ = false;
  for (auto& item : items) {
    item.key = wordAt(textOf(item), depth);
    differ = differ || item.key != items[0].key;
  }
  if (differ) {
    kernels::sort(items);
  }
  for (std::size_t begin = 0, end = 1; begin < items.size(); begin = end++) {
    while (end < items.size() && items[end].key == items[begin].key) {
      ++end;
    }
    if (end - begin > 1) {
      sortByText(items.subspan(begin, end - begin), depth + 8, textOf);
    }
  }
}

/// Merges two at a time, so that each step is one sequential pass.
MergedDictionary mergeSorted(std::span<const DictionaryPtr> inputs) {
  if (inputs.size() == 1) {
    return {inputs[0], {sequence(inputs[0]->size())}};
  }
  auto first = mergeSorted(inputs.first(inputs.size() / 2));
  auto second = mergeSorted(inputs.subspan(inputs.size() / 2));
  const auto& left = *first.dictionary;
  const auto& right = *second.dictionary;
  Buffer<std::uint32_t> leftMap(left.size(), kNullId);
  Buffer<std::uint32_t> rightMap(right.size(), kNullId);
  Dictionary::Storage storage;
  storage.bytes.reserve(left.heapBytes() + right.heapBytes());
  for (std::uint32_t one = 1, other = 1; one < left.size() || other < right.size();) {
    int order = one < left.size() ? -1 : 1;
    if (one < left.size() && other < right.size()) {
      order = left[one].compare(right[other]);
    }
    const auto id = storage.size();
    storage.append(order <= 0 ? left[one] : right[other]);
    if (order <= 0) {
      leftMap[one++] = id;
    }
    if (order >= 0) {
      rightMap[other++] = id;
    }
  }
  for (auto& map : first.maps) {
    remapIds(map, leftMap);
  }
  for (auto& map : second.maps) {
    remapIds(map, rightMap);
    first.maps.push_back(std::move(map));
  }
  return {Dictionary::of(std::move(storage), true), std::move(first.maps)};
}

}  // namespace

void remapIds(std::span<std::uint32_t> ids, std::span<const std::uint32_t> map) {
  constexpr std::size_t kIdsInCache = 256 * kKiB;
  constexpr std::size_t kPrefetchDistance = 64;
  std::size_t at = 0;
  for (; map.size() > kIdsInCache && at + kPrefetchDistance < ids.size(); ++at) {
    __builtin_prefetch(&map[ids[at + kPrefetchDistance]]);
    ids[at] = map[ids[at]];
  }
  for (auto& id : ids.subspan(at)) {
    id = map[id];
  }
}

DictionaryPtr trimDictionary(const DictionaryPtr& dictionary, std::span<std::uint32_t> ids) {
  const auto used = renumberIds(ids, dictionary->size());
  return used.size() == dictionary->size() ? dictionary
                                           : pickEntries(*dictionary, used, dictionary->isSorted());
}

DictionaryPtr sortDictionary(const DictionaryPtr& dictionary, std::span<std::uint32_t> ids) {
  if (dictionary->isSorted()) {
    return trimDictionary(dictionary, ids);
  }
  const auto used = renumberIds(ids, dictionary->size());
  Buffer<kernels::KeyedItem> items(used.size() - 1);
  for (std::size_t at = 0; at < items.size(); ++at) {
    items[at].item = at + 1;
  }
  sortByText(items, 0, [&](const kernels::KeyedItem& item) { return (*dictionary)[used[item.item]]; });

  Buffer<std::uint32_t> sorted(used.size(), kNullId);
  Buffer<std::uint32_t> ranks(used.size(), kNullId);
  for (std::uint32_t rank = 1; rank < used.size(); ++rank) {
    sorted[rank] = used[items[rank - 1].item];
    ranks[items[rank - 1].item] = rank;
  }
  remapIds(ids, ranks);
  return pickEntries(*dictionary, sorted, true);
}

MergedDictionary mergeDictionaries(std::span<const DictionaryPtr> inputs) {
  if (!inputs.empty() && std::ranges::all_of(inputs, &Dictionary::isSorted)) {
    return mergeSorted(inputs);
  }
  DictionaryBuilder builder;
  MergedDictionary merged;
  for (const auto& input : inputs) {
    merged.maps.push_back(builder.internAll(*input));
  }
  merged.dictionary = builder.snapshot();
  return merged;
}

}  // namespace henge
