#include "query/native/virtual_columns.hpp"

#include "query/expression/families/extraction.hpp"
#include "query/expression/limits.hpp"
#include "query/expression/parser.hpp"
#include "query/expression/preparation.hpp"
#include "query/filter/conditions.hpp"
#include "query/native/common_fields.hpp"
#include "query/native/dimension_parser.hpp"
#include "query/native/filter_parser.hpp"
#include "segment/table.hpp"

namespace henge::native {
namespace {

Expr readExpressionColumn(const JsonField& field) {
  auto column = Expr::call("virtual_column", {field["expression"].parsed(parseExpression)});
  if (const auto type = readOutputType(field)) {
    column.arguments.push_back(Expr::literal(static_cast<std::int64_t>(*type)));
  }
  // Another name for a column keeps that column's type and indexes.
  return column.arguments[0].kind == Expr::Kind::Column ? column.arguments[0] : column;
}

Expr readFallbackColumn(const JsonField& field) {
  auto fallback = Expr::call("fallback", {});
  for (const auto& candidate : field["columns"].items()) {
    auto expr = readDimension(candidate).expr;
    const auto read = columnsOf(expr);
    fallback.arguments.push_back(read.empty() ? expr : Expr::column(*read.begin()));
    fallback.arguments.push_back(std::move(expr));
  }
  if (fallback.arguments.empty()) {
    field["columns"].reject("must list at least one column");
  }
  return fallback;
}

Expr readListFilteredColumn(const JsonField& field) {
  auto values = readTextsOrNulls(field["values"].required());
  return extraction::keepListed(readDimension(field["delegate"]).expr, std::move(values),
                                field["isAllowList"].flagOr(true));
}

Expr readRegexFilteredColumn(const JsonField& field) {
  return extraction::keepValues(
      {readRegexTest(field["pattern"], readDimension(field["delegate"]).expr, conditions::Span::Whole)});
}

Expr readPrefixFilteredColumn(const JsonField& field) {
  const auto prefix = field["prefix"].text();
  return extraction::keepPrefixed(readDimension(field["delegate"]).expr, prefix);
}

struct ExprSize {
  std::size_t terms = 0;
  std::size_t depth = 0;
  std::size_t bytes = 0;

  void add(const Expr& expr, std::size_t level = 0) {
    const auto* text = std::get_if<std::string>(&expr.value);
    ++terms;
    depth = std::max(depth, level);
    bytes += sizeof(Expr) + expr.name.size() + expr.data.size() + (text != nullptr ? text->size() : 0);
    for (const auto& argument : expr.arguments) {
      add(argument, level + 1);
    }
  }
};

}  // namespace

NamedExpr readVirtualColumn(const JsonField& field) {
  static const Choices<Expr (*)(const JsonField&)> kTypes{
      {"expression", readExpressionColumn},
      {"mv-filtered", readListFilteredColumn},
      {"mv-regex-filtered", readRegexFilteredColumn},
      {"mv-prefix-filtered", readPrefixFilteredColumn},
      {"fallback", readFallbackColumn},
  };
  const auto read = field["type"].choose(kTypes);
  auto name = field["name"].text();
  if (name.empty() || name == kTimeColumn) {
    field["name"].reject(fmt::format("cannot be empty or {}", kTimeColumn));
  }
  return {std::move(name), read(field)};
}

VirtualColumns::VirtualColumns(const JsonField& listOrAbsent) {
  for (const auto& field : listOrAbsent.items()) {
    columns_.push_back(readVirtualColumn(field));
    if (!entries_.emplace(columns_.back().name, Entry{columns_.size() - 1, field}).second) {
      field["name"].reject(fmt::format("[{}] names two virtual columns", excerpt(columns_.back().name)));
    }
  }
  for (auto& [name, entry] : entries_) {
    resolve(entry, 0);
  }
}

void VirtualColumns::resolve(Entry& entry, std::size_t depth) {
  using expression::kMaxDepth;
  using expression::kMaxTerms;
  auto& [name, expr] = columns_[entry.place];
  if (entry.progress == Progress::Inlining) {
    entry.field.reject(fmt::format("the virtual column [{}] depends on itself", excerpt(name)));
  }
  if (entry.progress == Progress::Inlined) {
    return;
  }
  if (depth > kMaxDepth) {
    entry.field.reject(
        fmt::format("virtual columns are nested deeper than the limit of {} levels", kMaxDepth));
  }
  entry.progress = Progress::Inlining;
  for (const auto& column : columnsOf(expr)) {
    if (const auto other = entries_.find(column); other != entries_.end()) {
      resolve(other->second, depth + 1);
    }
  }
  inlineInto(expr);
  ExprSize size;
  size.add(expr);
  if (size.depth > kMaxDepth || size.terms > kMaxTerms) {
    entry.field.reject(
        fmt::format("with the virtual columns that it reads, it is past the limit of {} levels or {} terms",
                    kMaxDepth, kMaxTerms));
  }
  entry.bytes = size.bytes;
  entry.progress = Progress::Inlined;
}

void VirtualColumns::inlineInto(Expr& expr) const {
  forEachNode(expr, [this](Expr& node) {
    const auto entry = node.kind == Expr::Kind::Column ? entries_.find(node.name) : entries_.end();
    if (entry == entries_.end()) {
      return;
    }
    inlinedBytes_ += entry->second.bytes;
    if (inlinedBytes_ > expression::kMaxInlinedBytes) {
      fail(ErrorKind::InvalidInput, "Written out at each use, the virtual columns exceed the limit of {} MiB",
           expression::kMaxInlinedBytes / kMiB);
    }
    Preparation::addBytes(entry->second.bytes);
    node = columns_[entry->second.place].expr;
  });
}

}  // namespace henge::native
