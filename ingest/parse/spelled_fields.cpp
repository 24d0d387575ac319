#include "ingest/parse/spelled_fields.hpp"

#include "ingest/parse/column_builder.hpp"
#include "ingest/parse/number_uses.hpp"
#include "ingest/parse/spelling.hpp"

namespace henge {
namespace {

bool holdsOnlyNumbers(const Dictionary& texts) {
  for (std::uint32_t id = kNullId + 1; id < texts.size(); ++id) {
    if (!texts[id].empty() && !parseDouble(texts[id])) {
      return false;
    }
  }
  return true;
}

}  // namespace

void SpelledFields::add(const std::string& name, std::vector<ColumnPtr> columns) {
  Buffer<std::uint8_t> columnOfRow(columns[0]->rows(), static_cast<std::uint8_t>(columns.size()));
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const auto values = columns[column]->readAll();
    for (std::size_t row = 0; row < columnOfRow.size(); ++row) {
      const auto first = values.rowStart(row);
      if (values.rowStart(row + 1) > first + 1 || !values.isNullAt(first)) {
        columnOfRow[row] = static_cast<std::uint8_t>(column);
      }
    }
  }
  columns.emplace_back();
  fields_[name] = {std::move(columns), std::move(columnOfRow)};
}

SpelledFields::Tidied SpelledFields::tidyNumbers(const Expr& expr, Rows rows,
                                                 const OnFailure& onNoNumber) const {
  Tidied tidied;
  for (const auto& name : fieldsReadAsNumbers(expr)) {
    const auto& texts = fields_.at(name).columns[0];
    if (texts->type() != ValueType::String || holdsOnlyNumbers(*texts->dictionary())) {
      continue;
    }
    auto numbers =
        respelled(*texts->dictionary(), [](auto text) { return tidyNumber({Scalar::Kind::Text, text}); });
    auto values = texts->readAll();
    for (const auto row : onNoNumber ? rows : Rows()) {
      if (const auto text = (*numbers)[values.ids[values.rowStart(row)]];
          !text.empty() && !parseDouble(text)) {
        onNoNumber(row,
                   Error(ErrorKind::InvalidInput, fmt::format("Field [{}] holds [{}], which is no number",
                                                              excerpt(name), excerpt(text))));
      }
    }
    tidied[texts.get()] = makeColumn(std::move(values), std::move(numbers));
  }
  return tidied;
}

Table SpelledFields::tableOf(const ColumnNames& names, Rows alike, const Tidied& tidied) const {
  Table table{alike.size()};
  for (const auto& name : names) {
    const auto& field = fields_.at(name);
    if (const auto& own = field.columns[field.columnOfRow[alike[0]]]) {
      const auto& column = tidied.contains(own.get()) ? tidied.at(own.get()) : own;
      table.set(name, alike.size() == column->rows() ? column : copyRows(*column, alike));
    }
  }
  return table;
}

void SpelledFields::forEachAlike(const Expr& expr, Rows rows, const Evaluate& evaluate,
                                 const OnFailure& onFailure, const OnFailure& onNoNumber) const {
  const auto tidied = tidyNumbers(expr, rows, onNoNumber);
  ColumnNames names;
  addColumnsOf(expr, names);
  Buffer<std::uint32_t> order(rows.begin(), rows.end());
  std::vector<std::span<std::uint32_t>> sets(order.empty() ? 0 : 1, order);
  for (const auto& name : names) {
    const auto& columnOfRow = fields_.at(name).columnOfRow;
    for (auto rest : std::exchange(sets, {})) {
      while (!rest.empty()) {
        const auto others = std::ranges::stable_partition(
            rest, [&, column = columnOfRow[rest[0]]](auto row) { return columnOfRow[row] == column; });
        sets.emplace_back(rest.begin(), others.begin());
        rest = others;
      }
    }
  }
  while (!sets.empty()) {
    const auto alike = sets.back();
    sets.pop_back();
    const auto outcome = attempt([&] { evaluate(tableOf(names, alike, tidied), alike); });
    if (!outcome.ok() && alike.size() == 1) {
      onFailure(alike[0], outcome.error());
    } else if (!outcome.ok()) {
      sets.insert(sets.end(), {alike.subspan(alike.size() / 2), alike.first(alike.size() / 2)});
    }
  }
}

}  // namespace henge
