#include "apps/repl/display.hpp"

#include <algorithm>

#include "apps/client/indented_json.hpp"
#include "apps/client/row_printer.hpp"
#include "apps/client/terminal.hpp"

namespace henge::repl {
namespace {

bool isFlatObject(const Json& value) {
  return value.kind == Json::Kind::Object && !value.items.empty() &&
         std::ranges::all_of(value.items, [](const Json& member) { return member.items.empty(); });
}

Json summarised(const Json& value) {
  if (value.kind != Json::Kind::List && value.kind != Json::Kind::Null) {
    return value;
  }
  std::string joined;
  for (const auto& item : value.items) {
    joined.append(joined.empty() ? "" : ", ").append(item.plain());
  }
  return Json::ofText(std::move(joined));
}

}  // namespace

std::string drawValue(const Json& value, std::size_t columns) {
  if (value.kind == Json::Kind::List && std::ranges::all_of(value.items, isFlatObject)) {
    return drawRows(value, columns);
  }
  if (value.kind == Json::Kind::Text) {
    return client::printable(value.text) + "\n";
  }
  return client::printableJson(client::indentedJson(value)) + "\n";
}

std::string drawRows(const Json& rows, std::size_t columns) {
  const auto printer = client::makeRowPrinter(client::RowFormat::Table, {true, columns});
  const client::ColumnNames* names = nullptr;
  for (const auto& row : rows.items) {
    if (names == nullptr || *names != row.keys) {
      printer->setColumns(*(names = &row.keys));
    }
    printer->add(row.items);
  }
  printer->finish();
  return printer->take();
}

std::string drawSummary(const Json& rows, const std::vector<std::string>& keys, std::size_t columns) {
  auto summary = listOf();
  for (const auto& row : rows.items) {
    auto& picked = summary.items.emplace_back();
    for (const auto& key : keys) {
      picked.member(key) = summarised(row[key]);
    }
  }
  return drawRows(summary, columns);
}

std::string drawLines(const Json& text, std::size_t /*columns*/) {
  return client::printableLines(text.text) + (text.text.empty() || text.text.ends_with('\n') ? "" : "\n");
}

}  // namespace henge::repl
