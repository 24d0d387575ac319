// Sorting, merging and trimming dictionaries.
#pragma once

#include <span>
#include <vector>

#include "segment/dictionary.hpp"

namespace henge {

/// Replaces each id by map[id].
void remapIds(std::span<std::uint32_t> ids, std::span<const std::uint32_t> map);

/// The values that `ids` use, in their present order. Rewrites `ids` to match.
DictionaryPtr trimDictionary(const DictionaryPtr& dictionary, std::span<std::uint32_t> ids);

/// The values that `ids` use, sorted. Rewrites `ids` to match.
DictionaryPtr sortDictionary(const DictionaryPtr& dictionary, std::span<std::uint32_t> ids);

struct MergedDictionary {
  DictionaryPtr dictionary;
  /// For each input, from its ids to the merged ones.
  std::vector<Buffer<std::uint32_t>> maps;
};

/// The union, which is sorted if all the inputs are.
MergedDictionary mergeDictionaries(std::span<const DictionaryPtr> inputs);

}  // namespace henge
