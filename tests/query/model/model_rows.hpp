// Random events, both as segments and as plain rows.
#pragma once

#include <random>

#include "tests/query/datasource.hpp"

namespace henge::test {

/// Those after Price are not stored: virtual columns, and what a join and an unnest add.
enum ModelColumn : std::uint8_t {
  Time,
  Country,
  User,
  Tags,
  Status,
  Bytes,
  Price,
  Prefix,
  Cost,
  Region,
  Tag
};
inline constexpr std::size_t kStoredColumns = Price + 1;
inline constexpr std::array kModelNames{"__time", "country", "user", "tags",     "status", "bytes",
                                        "price",  "prefix",  "cost", "r.region", "tag"};
inline constexpr std::array kModelTypes{"LONG",   "STRING", "STRING", "STRING", "LONG",  "LONG",
                                        "DOUBLE", "STRING", "DOUBLE", "STRING", "STRING"};
using ModelRow = std::array<ValueList, kModelNames.size()>;

inline constexpr std::string_view kModelVirtualColumns = R"json([
    {"type":"expression","name":"prefix","expression":"upper(substring(user, 0, 3))"},
    {"type":"expression","name":"cost","expression":"if(bytes < 0, -price, price) + cast(status, 'LONG') % 4"}
])json";

inline void computeVirtualColumns(ModelRow& row) {
  row[Prefix] = row[Cost] = row[Region] = row[Tag] = {Value()};
  if (!isNull(row[User][0])) {
    row[Prefix] = {'U' + textOf(row[User][0]).substr(1, 2)};
  }
  if (!isNull(row[Price][0]) && !isNull(row[Status][0])) {
    const double sign = std::get<std::int64_t>(row[Bytes][0]) < 0 ? -1 : 1;
    row[Cost] = {(sign * std::get<double>(row[Price][0])) +
                 static_cast<double>(std::get<std::int64_t>(row[Status][0]) % 4)};
  }
}

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::int64_t below(std::uint64_t limit) { return static_cast<std::int64_t>(engine_() % limit); }

  /// Any but Time.
  ModelColumn column() { return static_cast<ModelColumn>(Country + below(kModelNames.size() - 1)); }

  /// Never null. Rare countries get bitmaps; prices are quarters, so that their sums are exact in any order.
  Value valueOf(ModelColumn column) {
    switch (column) {
      case Country:
        return fmt::format("c{}", below(1 + below(40)));
      case User:
        return fmt::format("u{}", below(20'000));
      case Prefix:
        return fmt::format("U{}", 10 + below(20));
      case Region:
        return fmt::format("r{}", below(5));
      case Tags:
      case Tag:
        return fmt::format("t{}", below(12));
      case Status:
        return 200 + below(9);
      case Bytes:
        return (below(2000) - 500) * 10'000'019;
      default:
        return static_cast<double>(below(400) - 100) / 4;
    }
  }

 private:
  std::mt19937_64 engine_;
};

/// Segments overlap in time. The second holds statuses as text, and the third has no prices.
inline Table randomSegment(int number, std::size_t rows, Dice& dice, std::vector<ModelRow>& model) {
  std::array<std::vector<ValueList>, kStoredColumns> cells;
  std::int64_t time = number * std::int64_t{3'000'000};
  for (std::size_t count = 0; count < rows; ++count) {
    auto& row = model.emplace_back();
    time += dice.below(2000);
    row[Time] = {time};
    for (const auto column : {Country, User, Tags, Status, Bytes, Price}) {
      const bool null = (column == Price && number == 2) || (column != Bytes && dice.below(30) == 0);
      row[column] = {null ? Value() : dice.valueOf(column)};
      while (column == Tags && !null && dice.below(3) == 0) {
        row[column].push_back(dice.valueOf(column));
      }
    }
    computeVirtualColumns(row);
    for (std::size_t column = 0; column < cells.size(); ++column) {
      cells[column].push_back(row[column]);
    }
    cells[Status].back()[0] = convert(row[Status][0], number == 1 ? ValueType::String : ValueType::Long);
  }
  using enum ValueType;
  const std::array types{Long, String, String, String, number == 1 ? String : Long, Long, Double};
  Table table{rows};
  for (std::size_t column = 0; column < cells.size() - (number == 2 ? 1 : 0); ++column) {
    table.set(kModelNames[column], listColumnOf(types[column], cells[column]));
  }
  return table;
}

/// Adds to a comma-separated list.
inline void appendItem(std::string& list, std::string_view item) {
  list.append(list.empty() ? "" : ",").append(item);
}

}  // namespace henge::test
