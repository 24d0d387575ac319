#include "query/aggregate/block_aggregator.hpp"

#include "query/expression/work_scope.hpp"
#include "segment/dictionary_order.hpp"
#include "segment/kernels.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxCombinationsPerBlock = 32 * kMiB;
/// The states of thousands may grow by gigabytes in one block.
constexpr std::size_t kAggregatorsBetweenCharges = 32;

/// The groups of a block's selected rows.
struct BlockGroups {
  Buffer<std::uint32_t> numbers{};
  /// Where each row's groups end, if a row may have several.
  Buffer<std::uint32_t> rowEnds{};
  /// If so, `numbers` holds only that one.
  bool allInOne = false;
  /// Set if the rows are a few runs of one group each, as in short time buckets.
  std::vector<Range> runs{};

  [[nodiscard]] Range of(std::uint32_t row) const {
    if (rowEnds.empty()) {
      return allInOne ? Range{0, 1} : Range{row, row + 1};
    }
    return {row == 0 ? 0 : rowEnds[row - 1], rowEnds[row]};
  }
};

Range codesOfRow(const KeyCodes& codes, std::uint32_t row) {
  if (codes.rowEnds.empty()) {
    return {row, row + 1};
  }
  return {row == 0 ? 0 : codes.rowEnds[row - 1], codes.rowEnds[row]};
}

Buffer<std::uint32_t> countCombinations(const std::vector<KeyCodes>& parts, std::uint32_t rows) {
  Buffer<std::uint32_t> ends(rows);
  std::size_t total = 0;
  for (std::uint32_t row = 0; row < rows; ++row) {
    std::size_t combinations = 1;
    for (const auto& part : parts) {
      combinations = std::min(combinations * codesOfRow(part, row).size(), kMaxCombinationsPerBlock + 1);
    }
    total += combinations;
    if (total > kMaxCombinationsPerBlock) {
      fail(ErrorKind::ResourceLimit, "Multi-value dimensions make more than {} combinations of {} rows",
           kMaxCombinationsPerBlock, rows);
    }
    ends[row] = static_cast<std::uint32_t>(total);
  }
  return ends;
}

/// Rewrites the parts to hold one code for each combination.
void listCombinations(std::vector<KeyCodes>& parts, const Buffer<std::uint32_t>& ends) {
  Buffer<std::uint32_t> strides(ends.size(), 1);
  Buffer<std::uint32_t> picked(ends.back());
  for (auto& part : parts) {
    if (part.constant) {
      continue;
    }
    for (std::uint32_t row = 0, at = 0; row < ends.size(); ++row) {
      const auto codes = codesOfRow(part, row);
      for (std::uint32_t combination = 0; at < ends[row]; ++combination) {
        picked[at++] = codes.begin + (combination / strides[row] % codes.size());
      }
      strides[row] *= codes.size();
    }
    part = {.digits = gather(part.digits, picked),
            .words = part.words.empty() ? part.words : gather(part.words, picked)};
  }
}

/// Empty unless the runs are few.
std::vector<Range> longRunsOf(GroupNumbers groups) {
  constexpr std::size_t kLeastMeanLength = 128;
  std::vector<Range> runs;
  for (std::uint32_t begin = 0; begin < groups.size(); begin = runs.back().end) {
    if (runs.size() * kLeastMeanLength > begin + kLeastMeanLength) {
      return {};
    }
    const auto end = std::find_if(groups.begin() + begin, groups.end(),
                                  [&](auto group) { return group != groups[begin]; });
    runs.push_back({begin, static_cast<std::uint32_t>(end - groups.begin())});
  }
  return runs;
}

BlockGroups findGroups(std::vector<KeyCodes> parts, std::uint32_t rows, GroupTable& groups,
                       Reservation& scratch) {
  if (std::ranges::all_of(parts, [](const auto& part) { return part.constant.has_value(); })) {
    return {.numbers = groups.findOrAdd(std::move(parts), 1), .allInOne = true};
  }
  if (std::ranges::all_of(parts, [](const auto& part) { return part.rowEnds.empty(); })) {
    BlockGroups found{.numbers = groups.findOrAdd(std::move(parts), rows)};
    found.runs = longRunsOf(found.numbers);
    return found;
  }
  auto ends = countCombinations(parts, rows);
  scratch.resize(ends.back() * (parts.size() + 2) * 2 * sizeof(std::uint64_t));
  listCombinations(parts, ends);
  const auto count = ends.back();
  return {groups.findOrAdd(std::move(parts), count), std::move(ends)};
}

/// With the values as the column has them, which may be several to a row.
AggregatorBatch readBatch(const AggregatorInput& input, const Selection& selection,
                          std::uint64_t firstPlace) {
  AggregatorBatch batch{input.values ? input.values->read(selection) : Vector(), input.dictionary};
  if (input.idMap) {
    remapIds(batch.values.ids, *input.idMap);
  }
  if (input.times) {
    batch.times = input.times->read(selection);
    selection.mask().forEach(
        [&](std::uint32_t row) { batch.places.push_back(firstPlace + selection.firstRow() + row); });
  }
  return batch;
}

/// The general case: every value of each row in `passed` goes to every group of that row.
void addPairs(Accumulator& accumulator, const AggregatorBatch& batch, const Selection& passed,
              const Selection& grouped, const BlockGroups& groups) {
  const auto& values = batch.values;
  Buffer<std::uint32_t> valuePlaces;
  Buffer<std::uint32_t> rowPlaces;
  Buffer<std::uint32_t> numbers;
  const auto flush = [&] {
    accumulator.add(batch.take(valuePlaces, rowPlaces), numbers);
    valuePlaces.clear();
    rowPlaces.clear();
    numbers.clear();
  };
  std::uint32_t groupedRow = 0;
  std::uint32_t passedRow = 0;
  grouped.mask().forEach([&](std::uint32_t place) {
    const auto ofRow = groups.of(groupedRow++);
    if (!passed.mask().test(place)) {
      return;
    }
    const auto end = values.rowStart(passedRow + 1);
    for (auto value = values.rowStart(passedRow++); value < end; ++value) {
      for (auto at = ofRow.begin; at < ofRow.end; ++at) {
        valuePlaces.push_back(value);
        rowPlaces.push_back(passedRow - 1);
        numbers.push_back(groups.numbers[at]);
      }
      if (numbers.size() > kBlockRows) {
        flush();
      }
    }
  });
  flush();
}

void addRows(GroupTable& target, std::size_t aggregator, const BoundTable& table, const Selection& grouped,
             const BlockGroups& groups) {
  auto& accumulator = target.accumulator(aggregator);
  const auto& input = table.inputs[aggregator];
  auto passed = grouped;
  if (input.filter) {
    input.filter->narrow(passed);
  }
  if (passed.empty()) {
    return;
  }
  auto batch = readBatch(input, passed, table.firstPlace);
  const bool oneToOne = groups.rowEnds.empty() && !groups.allInOne && !batch.values.isMultiValue();
  if (groups.allInOne && (!batch.values.isMultiValue() || !input.times)) {
    batch.values.rowEnds = {};
    accumulator.addToOne(batch, input.values ? batch.values.valueCount() : passed.count(), groups.numbers[0]);
  } else if (oneToOne && passed.count() == grouped.count() && !groups.runs.empty() && !input.times) {
    for (const auto run : groups.runs) {
      accumulator.addToOne(
          {input.values ? batch.values.slice(run.begin, run.size()) : Vector(), batch.dictionary}, run.size(),
          groups.numbers[run.begin]);
    }
  } else if (oneToOne && passed.count() == grouped.count()) {
    target.addSoon(aggregator, batch, groups.numbers);
  } else if (oneToOne && grouped.isWhole()) {
    Buffer<std::uint32_t> numbers(kBlockRows);
    std::ranges::copy(groups.numbers, numbers.begin());
    kernels::compact(numbers.data(), passed.mask());
    target.addSoon(aggregator, batch, std::span(numbers).first(passed.count()));
  } else {
    addPairs(accumulator, batch, passed, grouped, groups);
  }
}

}  // namespace

void aggregateBlock(const BoundTable& table, Selection selection, const KeyLayout& keys, GroupTable& groups,
                    MemoryBudget& memory) {
  table.filter->narrow(selection);
  if (selection.empty()) {
    return;
  }
  std::vector<KeyCodes> parts;
  parts.reserve(keys.coders().size());
  for (const auto& coder : keys.coders()) {
    parts.push_back(coder->encode(table.number, selection));
  }
  Reservation scratch(memory, "Grouping by multi-value dimensions");
  auto found = findGroups(std::move(parts), selection.count(), groups, scratch);
  if (table.holdsStates && found.allInOne) {
    found.numbers.assign(selection.count(), std::uint32_t{found.numbers[0]});
  }
  for (std::size_t at = 0; at < table.inputs.size(); ++at) {
    if (table.holdsStates) {
      groups.accumulator(at).merge(table.inputs[at].values->read(selection), table.inputs[at].dictionary,
                                   found.numbers);
    } else {
      addRows(groups, at, table, selection, found);
    }
    if ((at + 1) % kAggregatorsBetweenCharges == 0) {
      expression::WorkScope::throwIfStopped();
      groups.chargeStates();
    }
  }
  groups.chargeStates();
}

}  // namespace henge
