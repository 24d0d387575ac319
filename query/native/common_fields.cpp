#include "query/native/common_fields.hpp"

#include <algorithm>

#include "query/expression/preparation.hpp"

namespace henge::native {

Value readTextOrNull(const JsonField& field) {
  return convert(field.scalar(), ValueType::String);
}

std::vector<Value> readTextsOrNulls(const JsonField& list) {
  const auto items = list.required().items();
  Preparation::addTerms(items.size());
  std::vector<Value> values;
  std::ranges::transform(items, std::back_inserter(values), readTextOrNull);
  return values;
}

Ordering readOrderingOr(const JsonField& field, Ordering fallback) {
  static const Choices<Ordering> kOrderings{{"lexicographic", Ordering::Lexicographic},
                                            {"numeric", Ordering::Numeric},
                                            {"alphanumeric", Ordering::Alphanumeric},
                                            {"strlen", Ordering::Strlen},
                                            {"version", Ordering::Version},
                                            {"natural", Ordering::Natural}};
  return (field.isObject() ? field["type"] : field).chooseOr(kOrderings, fallback);
}

ValueType readValueType(const JsonField& field) {
  static const Choices<ValueType> kTypes{{"STRING", ValueType::String},
                                         {"LONG", ValueType::Long},
                                         {"FLOAT", ValueType::Float},
                                         {"DOUBLE", ValueType::Double},
                                         {"ARRAY<STRING>", ValueType::StringArray},
                                         {"ARRAY<LONG>", ValueType::LongArray},
                                         {"ARRAY<FLOAT>", ValueType::DoubleArray},
                                         {"ARRAY<DOUBLE>", ValueType::DoubleArray},
                                         {"STRING_ARRAY", ValueType::StringArray},
                                         {"LONG_ARRAY", ValueType::LongArray},
                                         {"DOUBLE_ARRAY", ValueType::DoubleArray}};
  return field.choose(kTypes);
}

std::optional<ValueType> readOutputType(const JsonField& owner) {
  const auto type = owner["outputType"];
  const bool isPlain = type.present() && !lowerCase(type.text()).starts_with("complex");
  return isPlain ? std::optional(readValueType(type)) : std::nullopt;
}

void checkOutputName(const JsonField& field, const std::string& name,
                     const std::vector<std::string>& outputs) {
  if (std::ranges::find(outputs, name) == outputs.end()) {
    field.reject(fmt::format(
        "[{}] is not a dimension, an aggregator or an earlier post-aggregator of the query", excerpt(name)));
  }
}

std::string readOutputName(const JsonField& field, const std::vector<std::string>& outputs) {
  auto name = field.text();
  checkOutputName(field, name, outputs);
  return name;
}

Limit readLimit(const JsonField& holder, std::int64_t leastLimit) {
  Limit limit{.offset = static_cast<std::uint64_t>(holder["offset"].integerOr(0, 0))};
  if (const auto count = holder["limit"].integerOr(0, leastLimit); count > 0) {
    limit.count = count;
  }
  return limit;
}

bool readIsDescending(const JsonField& direction) {
  const auto given = lowerCase(direction.textOr(""));
  if (std::string_view("ascending").starts_with(given)) {
    return false;
  }
  if (!std::string_view("descending").starts_with(given)) {
    direction.reject(fmt::format("must be ascending or descending, not [{}]", excerpt(given)));
  }
  return true;
}

}  // namespace henge::native
