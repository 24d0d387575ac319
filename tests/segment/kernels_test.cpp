// Each kernel against plain loops, on every instruction set that this machine has.
#include "segment/kernels.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <ranges>

#include "segment/vector_loop.hpp"
#include "tests/support/instruction_sets.hpp"

namespace henge::test {
namespace {

constexpr std::array<std::uint32_t, 9> kKernelLengths{0, 1, 15, 16, 17, 64, 65, kBlockRows - 1, kBlockRows};

template <class T>
std::vector<T> drawFrom(const std::vector<T>& choices, std::size_t count) {
  std::mt19937 random(count);
  std::vector<T> drawn(count);
  std::ranges::generate(drawn, [&] { return choices[random() % choices.size()]; });
  return drawn;
}

template <class T>
void checkBetween(const std::vector<T>& choices) {
  for (const auto length : kKernelLengths) {
    const auto values = drawFrom(choices, length);
    for (const auto least : choices) {
      for (const auto most : choices) {
        RowMask expected;
        for (std::uint32_t row = 0; row < length; ++row) {
          expected.set(row, least <= values[row] && values[row] <= most);
        }
        CAPTURE(length, least, most);
        REQUIRE(kernels::between(values, least, most).words == expected.words);
      }
    }
  }
}

TEST_CASE("Packed values of every width unpack to themselves") {
  const EachInstructionSet instructions;
  std::mt19937 random(1);
  for (std::uint32_t width = 1; width <= 32; ++width) {
    for (const auto length : kKernelLengths) {
      CAPTURE(instructions.name(), width, length);
      std::vector<std::uint32_t> values(length);
      std::ranges::generate(values, [&] { return random() >> (32 - width); });
      std::vector<std::uint32_t> packed(kernels::packedWords(length, width));
      kernels::pack(values, width, packed.data());

      std::vector<std::uint32_t> together(kBlockRows);
      kernels::unpack(packed.data(), width, length, 7, together.data());
      together.resize(length);
      std::vector<std::uint32_t> singly(length);
      for (std::uint32_t index = 0; index < length; ++index) {
        singly[index] = kernels::unpackOne(packed.data(), width, index);
        together[index] -= 7;
      }
      REQUIRE(together == values);
      REQUIRE(singly == values);
    }
  }
}

TEST_CASE("compact keeps the selected values in order") {
  const EachInstructionSet instructions;
  std::mt19937 random(1);
  for (const unsigned percent : {0, 1, 50, 99, 100}) {
    CAPTURE(instructions.name(), percent);
    RowMask mask;
    std::vector<std::uint32_t> values(kBlockRows);
    std::vector<std::uint32_t> expected;
    for (std::uint32_t row = 0; row < kBlockRows; ++row) {
      values[row] = random();
      if (random() % 100 < percent) {
        mask.set(row);
        expected.push_back(values[row]);
      }
    }
    kernels::compact(values.data(), mask);
    values.resize(kernels::countBits(mask.words));
    CHECK(values == expected);
  }
}

TEST_CASE("between agrees with comparing each value") {
  const EachInstructionSet instructions;
  CAPTURE(instructions.name());
  checkBetween<std::uint32_t>({0, 1, INT32_MAX, 1U << 31, UINT32_MAX});
  checkBetween<std::int64_t>({INT64_MIN, -1, 0, INT64_C(1) << 31, INT64_C(1) << 32, INT64_MAX});
  checkBetween<double>({-HUGE_VAL, -0.0, 0.0, 0.1, HUGE_VAL, std::nan("")});
}

TEST_CASE("Sums and extremes agree with plain loops") {
  const EachInstructionSet instructions;
  for (const auto length : kKernelLengths) {
    CAPTURE(instructions.name(), length);
    const auto longs = drawFrom<std::int64_t>({INT64_MIN, -5, 3, INT64_MAX}, length);
    std::uint64_t wrapped = 0;
    for (const auto value : longs) {
      wrapped += static_cast<std::uint64_t>(value);
    }
    CHECK(kernels::sum(longs) == static_cast<std::int64_t>(wrapped));
    const auto doubles = drawFrom<double>({-0.25, 1.5, 1024}, length);  // exact in any order
    CHECK(kernels::sum(doubles) == std::accumulate(doubles.begin(), doubles.end(), 0.0));
    if (length > 0) {
      std::vector<std::int64_t> flat(length, 4);
      flat[length / 2] = INT64_MIN;
      flat.back() = 5;
      CHECK(kernels::extremes(flat) == std::pair(std::ranges::min(flat), std::ranges::max(flat)));
    }
  }
}

TEST_CASE("The extremes of doubles are NaN wherever one is") {
  const EachInstructionSet instructions;
  for (const auto length : std::span(kKernelLengths).subspan(1)) {
    CAPTURE(instructions.name(), length);
    const auto values = drawFrom<double>({-HUGE_VAL, -2.5, 0.1, 7, 1e300}, length);
    CHECK(kernels::extremes(values) == std::pair(std::ranges::min(values), std::ranges::max(values)));
    for (const auto place : {0U, length / 2, length - 1}) {
      auto spoiled = values;
      spoiled[place] = std::nan("");
      const auto [least, most] = kernels::extremes(spoiled);
      CHECK((std::isnan(least) && std::isnan(most)));
    }
  }
}

TEST_CASE("inSet agrees with testing each value, in sets of one vector and of many") {
  const EachInstructionSet instructions;
  std::mt19937 random(1);
  for (const std::uint32_t words : {kernels::kPackedLanes, 9 * kernels::kPackedLanes}) {
    std::vector<std::uint32_t> set(words);
    std::ranges::generate(set, std::ref(random));
    for (const auto length : kKernelLengths) {
      CAPTURE(instructions.name(), words, length);
      std::vector<std::uint32_t> values(length);
      RowMask expected;
      for (std::uint32_t row = 0; row < length; ++row) {
        values[row] = random() % (32 * words);
        expected.set(row, ((set[values[row] / 32] >> (values[row] % 32)) & 1U) != 0);
      }
      CHECK(kernels::inSet(values, set).words == expected.words);
    }
  }
}

TEST_CASE("find agrees with the standard library's") {
  const EachInstructionSet instructions;
  const auto letters = drawFrom<char>({'a', 'b', '\xE9'}, 300);
  const std::string_view text(letters.data(), letters.size());
  for (const std::size_t length : {1, 2, 3, 7, 70}) {
    for (std::size_t start = 0; start + length <= text.size(); ++start) {
      CAPTURE(instructions.name(), length, start);
      const auto part = text.substr(start, length);
      REQUIRE(kernels::find(text, part) == text.find(part));
      REQUIRE(kernels::find(text.substr(0, start + length - 1), part) ==
              text.substr(0, start + length - 1).find(part));
    }
  }
}

TEST_CASE("A vector loop takes each step once") {
  const EachInstructionSet instructions;
  for (const auto length : kKernelLengths) {
    CAPTURE(instructions.name(), length);
    Buffer<std::uint32_t> steps(length, 0);
    kernels::vectorLoop(length, [taken = steps.data()](std::size_t at) { taken[at] += at; });
    CHECK(std::ranges::equal(steps, std::views::iota(0U, length)));
  }
}

TEST_CASE("Numbers sort") {
  const EachInstructionSet instructions;
  for (const auto length : kKernelLengths) {
    CAPTURE(instructions.name(), length);
    auto numbers = drawFrom<std::uint64_t>({0, 5, UINT32_MAX, UINT64_C(1) << 63U, UINT64_MAX}, length);
    auto expected = numbers;
    std::ranges::sort(expected);
    kernels::sort(numbers);
    CHECK(numbers == expected);
  }
}

TEST_CASE("Offsets widen and unscale as plain arithmetic does") {
  const EachInstructionSet instructions;
  for (const auto length : kKernelLengths) {
    CAPTURE(instructions.name(), length);
    const auto wide = drawFrom<std::uint32_t>({0, 1, UINT32_MAX}, length);
    const auto narrow = drawFrom<std::uint32_t>({0, 57, INT32_MAX}, length);
    std::vector<std::int64_t> longs(length);
    std::vector<double> doubles(length);
    kernels::addBase(wide, -3, longs.data());
    kernels::unscale(narrow, -3, 100, doubles.data());
    CHECK(std::ranges::equal(longs, wide, {}, {}, [](std::int64_t offset) { return offset - 3; }));
    CHECK(std::ranges::equal(doubles, narrow, {}, {}, [](double offset) { return (offset - 3) / 100; }));
  }
}

TEST_CASE("Keyed items sort by key and then by item") {
  const EachInstructionSet instructions;
  std::mt19937_64 random(1);
  const auto order = [](const kernels::KeyedItem& one) { return std::pair(one.key, one.item); };
  for (const std::size_t length : {0, 31, 32, 33, 1000, 10'000}) {
    for (const int keyShift : {0, 62}) {
      CAPTURE(instructions.name(), length, keyShift);
      std::vector<kernels::KeyedItem> items(length);
      std::ranges::generate(items, [&] { return kernels::KeyedItem{random() % 500, random() << keyShift}; });
      auto expected = items;
      std::ranges::sort(expected, {}, order);
      kernels::sort(items);
      CHECK(std::ranges::equal(items, expected, {}, order, order));
    }
  }
}

}  // namespace
}  // namespace henge::test
