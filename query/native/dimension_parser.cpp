#include "query/native/dimension_parser.hpp"

#include "query/native/filter_parser.hpp"

namespace henge::native {

GroupKey readDimension(const JsonField& field) {
  if (!field.isObject()) {
    return {field.text(), Expr::column(field.text())};
  }
  static const Choices<bool> kTypes{{"default", true}, {"LegacyDimensionSpec", true}};
  std::ignore = field["type"].chooseOr(kTypes, true);
  const auto column = field["dimension"].text();
  const auto type = field["outputType"];
  return {field["outputName"].textOr(column), Expr::column(column),
          type.present() ? readValueType(type) : ValueType::String};
}

}  // namespace henge::native
