#include "query/native/dimension_parser.hpp"

#include "query/expression/families/extraction.hpp"
#include "query/filter/conditions.hpp"
#include "query/native/common_fields.hpp"
#include "query/native/extraction_parser.hpp"
#include "query/native/filter_parser.hpp"

namespace henge::native {
namespace {

GroupKey readDefaultDimension(const JsonField& spec) {
  const auto column = spec["dimension"].text();
  const auto type = spec["outputType"];
  return {spec["outputName"].textOr(column), Expr::column(column),
          type.present() ? readValueType(type) : ValueType::String};
}

GroupKey readExtractionDimension(const JsonField& spec) {
  auto key = readDefaultDimension(spec);
  key.expr = readExtractionOf(spec, std::move(key.expr));
  return key;
}

GroupKey readLookupDimension(const JsonField& spec) {
  const auto name = spec["name"].textOr("");
  if (name.empty() != spec["lookup"].present()) {
    spec.reject("needs either a [name] or a [lookup]");
  }
  const auto column = spec["dimension"].text();
  auto lookup = name.empty() ? readInlineLookup(spec["lookup"]) : Expr::lookup(name);
  return {spec["outputName"].textOr(column), readLookupOf(spec, std::move(lookup), Expr::column(column))};
}

GroupKey readListFiltered(const JsonField& spec) {
  auto key = readDimension(spec["delegate"]);
  auto values = readTextsOrNulls(spec["values"]);
  if (values.empty()) {
    spec["values"].reject("must not be empty");
  }
  key.expr = extraction::keepListed(std::move(key.expr), std::move(values), spec["isWhitelist"].flagOr(true));
  return key;
}

GroupKey readRegexFiltered(const JsonField& spec) {
  auto key = readDimension(spec["delegate"]);
  key.expr =
      extraction::keepValues({readRegexTest(spec["pattern"], std::move(key.expr), conditions::Span::Whole)});
  return key;
}

GroupKey readPrefixFiltered(const JsonField& spec) {
  auto key = readDimension(spec["delegate"]);
  key.expr = extraction::keepPrefixed(std::move(key.expr), spec["prefix"].text());
  return key;
}

}  // namespace

GroupKey readDimension(const JsonField& field) {
  if (!field.isObject()) {
    return {field.text(), Expr::column(field.text())};
  }
  static const Choices<GroupKey (*)(const JsonField&)> kSpecs{
      {"default", readDefaultDimension},
      {"extraction", readExtractionDimension},
      {"lookup", readLookupDimension},
      {"listFiltered", readListFiltered},
      {"regexFiltered", readRegexFiltered},
      {"prefixFiltered", readPrefixFiltered},
      {"LegacyDimensionSpec", readDefaultDimension},
  };
  return field["type"].chooseOr(kSpecs, readDefaultDimension)(field);
}

std::optional<Expr> rowsWithValues(const Expr& dimension) {
  if (!dimension.isCallOf("keep_values")) {
    return std::nullopt;
  }
  const auto* source = &dimension;
  bool keepsNull = true;
  for (; source->isCallOf("keep_values"); source = &source->arguments.at(0)) {
    keepsNull = keepsNull && source->arguments.at(2).value == Value(std::int64_t{1});
  }
  auto hasText = conditions::negate(conditions::isNull(dimension));
  return keepsNull ? conditions::anyOf({std::move(hasText), conditions::isNull(*source)}) : hasText;
}

}  // namespace henge::native
