#include "segment/dictionary.hpp"

#include <random>
#include <set>

#include "segment/dictionary_order.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

using Texts = std::vector<std::string>;

/// With long common prefixes, zero bytes and high bytes, which a sort on whole words could get wrong.
Texts awkwardTexts(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  Texts texts(count);
  for (auto& text : texts) {
    text.assign(std::array{0, 7, 8, 70}.at(random() % 4), 'p');
    for (auto left = random() % 12; left > 0; --left) {
      text += std::array{'\0', 'a', '\xFF'}.at(random() % 3);
    }
  }
  return texts;
}

std::pair<DictionaryPtr, Buffer<std::uint32_t>> internTexts(const Texts& texts) {
  DictionaryBuilder builder;
  Buffer<std::uint32_t> ids;
  for (const auto& text : texts) {
    ids.push_back(builder.intern(text));
  }
  return {builder.snapshot(), ids};
}

Texts lookUp(const Dictionary& dictionary, std::span<const std::uint32_t> ids) {
  Texts texts;
  for (const auto id : ids) {
    texts.emplace_back(dictionary[id]);
  }
  return texts;
}

Texts entriesOf(const Dictionary& dictionary) {
  return lookUp(dictionary, sequence(dictionary.size() - 1, 1));
}

Texts sortedDistinct(const Texts& texts) {
  const std::set distinct(texts.begin(), texts.end());
  return {distinct.begin(), distinct.end()};
}

TEST_CASE("Equal strings share an id and the empty string is not null") {
  const auto [dictionary, ids] = internTexts({"b", "", "b", "a", ""});
  CHECK(ids == Buffer<std::uint32_t>{1, 2, 1, 3, 2});
  CHECK(entriesOf(*dictionary) == Texts{"b", "", "a"});
}

TEST_CASE("A snapshot stays as it was while its builder grows") {
  DictionaryBuilder builder;
  builder.intern("first");
  const auto early = builder.snapshot();
  for (const auto& text : awkwardTexts(5000, 1)) {
    builder.intern(text);
  }
  CHECK(entriesOf(*early) == Texts{"first"});
  CHECK(builder.intern("first") == 1);
  CHECK(early->sharesIdsWith(*builder.snapshot()));
  CHECK_FALSE(early->sharesIdsWith(*internTexts({"first"}).first));
}

TEST_CASE("A sorted dictionary is in byte order and its ids mean the same") {
  const auto texts = awkwardTexts(GENERATE(0, 1, 15, 40, 5000), 2);
  auto [dictionary, ids] = internTexts(texts);
  const auto sorted = sortDictionary(dictionary, ids);
  CHECK(sorted->isSorted());
  CHECK(entriesOf(*sorted) == sortedDistinct(texts));
  CHECK(lookUp(*sorted, ids) == texts);
}

TEST_CASE("lowerBound finds the first value that is not smaller") {
  auto [dictionary, ids] = internTexts({"d", "b"});
  const auto sorted = sortDictionary(dictionary, ids);
  CHECK(sorted->lowerBound("") == 1);
  CHECK(sorted->lowerBound("b") == 1);
  CHECK(sorted->lowerBound("c") == 2);
  CHECK(sorted->lowerBound("e") == sorted->size());
}

TEST_CASE("Trimming keeps only the values in use and leaves null alone") {
  auto texts = awkwardTexts(2000, 3);
  auto [dictionary, ids] = internTexts(texts);
  const std::size_t kept = GENERATE(0, 5, 1000, 2000);
  texts.resize(kept);
  ids.resize(kept);
  ids.push_back(kNullId);
  const auto trimmed = trimDictionary(dictionary, ids);
  CHECK(trimmed->size() == sortedDistinct(texts).size() + 1);
  CHECK(lookUp(*trimmed, std::span(ids).first(kept)) == texts);
  CHECK(ids.back() == kNullId);
}

TEST_CASE("Merged dictionaries hold each value once and map every input") {
  const unsigned count = GENERATE(1, 2, 5);
  const bool sorted = GENERATE(false, true);
  std::vector<DictionaryPtr> inputs;
  Texts all;
  for (unsigned input = 0; input < count; ++input) {
    const auto texts = awkwardTexts(input == 1 ? 0 : 300, input);
    all.insert(all.end(), texts.begin(), texts.end());
    auto [dictionary, ids] = internTexts(texts);
    inputs.push_back(sorted ? sortDictionary(dictionary, ids) : dictionary);
  }
  const auto merged = mergeDictionaries(inputs);
  CHECK(merged.dictionary->size() == sortedDistinct(all).size() + 1);
  CHECK(merged.dictionary->isSorted() == sorted);
  CHECK((!sorted || entriesOf(*merged.dictionary) == sortedDistinct(all)));
  for (unsigned input = 0; input < count; ++input) {
    CHECK(merged.maps.at(input).at(kNullId) == kNullId);
    CHECK(lookUp(*merged.dictionary, std::span(merged.maps[input]).subspan(1)) == entriesOf(*inputs[input]));
  }
}

}  // namespace
}  // namespace henge::test
