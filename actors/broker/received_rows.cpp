#include "actors/broker/received_rows.hpp"

#include <bit>

#include "query/plan/distribute.hpp"

namespace henge {
namespace {

bool givesSameRows(const Plan& plan) {
  const bool isStreaming = plan.as<Filter>() != nullptr || plan.as<Compute>() != nullptr ||
                           plan.as<Project>() != nullptr || plan.as<Unnest>() != nullptr ||
                           plan.as<Limit>() != nullptr;
  return isStreaming ? givesSameRows(plan.inputs[0]) : plan.as<Scan>() != nullptr;
}

/// SplitMix64's finaliser.
std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

std::uint64_t bitsOfValue(const Vector& values, const DictionaryPtr& dictionary, std::size_t at) {
  if (dictionary) {
    return std::hash<std::string_view>()((*dictionary)[values.ids[at]]);
  }
  return isFloating(values.type) ? std::bit_cast<std::uint64_t>(values.doubles[at])
                                 : static_cast<std::uint64_t>(values.longs[at]);
}

/// A sum over the cells, each scrambled with its column's name and its row's number.
std::uint64_t sumOfCells(const NamedColumn& named, std::uint64_t firstRow) {
  const auto name = std::hash<std::string>()(named.name);
  const auto values = named.column->readAll();
  const auto dictionary = named.column->dictionary();
  std::uint64_t sum = 0;
  for (std::size_t row = 0; row < values.rows(); ++row) {
    auto cell = scramble(name + firstRow + row);
    for (auto at = values.rowStart(row); at < values.rowStart(row + 1); ++at) {
      cell = scramble(values.isNullAt(at) ? ~cell : scramble(cell) + bitsOfValue(values, dictionary, at));
    }
    sum += cell;
  }
  return sum;
}

[[noreturn]] void failToResume() {
  fail(ErrorKind::Conflict, "Another replica does not give the rows that the answer has begun with");
}

}  // namespace

Resumption resumptionOf(const Plan& fragment) {
  const auto* aggregate = fragment.as<Aggregate>();
  const auto* sort = fragment.as<Sort>();
  if ((aggregate != nullptr && aggregate->phase == Aggregate::Phase::Partial) ||
      (sort != nullptr && isSplit(*sort)) || fragment.as<CountValues>() != nullptr) {
    return Resumption::Never;
  }
  return givesSameRows(fragment) ? Resumption::ByCount : Resumption::ByChecksum;
}

Chunk ReceivedRows::keepNew(Chunk chunk) {
  for (auto& [table, origin] : chunk.rows) {
    if (run_.rows < given_.rows) {
      const auto repeated = std::min<std::uint64_t>(table.rows, given_.rows - run_.rows);
      count(sliceTable(table, 0, repeated));
      if (run_.rows == given_.rows && run_.checksum != given_.checksum) {
        failToResume();
      }
      table = repeated == table.rows ? Table() : sliceTable(table, repeated, table.rows - repeated);
    }
    if (table.rows > 0) {
      count(table);
      given_ = run_;
    }
  }
  if (chunk.last && run_.rows < given_.rows) {
    failToResume();
  }
  std::erase_if(chunk.rows, [](const Rows& rows) { return rows.table.rows == 0; });
  return chunk;
}

void ReceivedRows::count(const Table& table) {
  if (resumption_ == Resumption::ByChecksum) {
    for (const auto& column : table.columns) {
      run_.checksum += sumOfCells(column, run_.rows);
    }
  }
  run_.rows += table.rows;
}

}  // namespace henge
