// The aggregates that give all values of a group.
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {
namespace {

Expr collected(Call& call, const Type& array, std::size_t sizeAt, bool skipsNulls = false) {
  auto spec = aggregatorOf("collect", call.take(0));
  // Only the places of rows give the order.
  spec.time = Expr::literal(0);
  spec.options = {{"elementType", static_cast<std::int64_t>(elementTypeOf(valueTypeOf(array)))},
                  {"flattens", call.type(0).kind == TypeKind::Array ? 1 : 0},
                  {"distinct", call.distinct ? 1 : 0},
                  {"skipsNulls", skipsNulls ? 1 : 0}};
  call.setOption(spec, "maxBytes", sizeAt);
  return call.resultOf(std::move(spec));
}

Typed lowerArrayAggregate(Call& call) {
  const auto type = arrayOf(call.type(0).kind);
  return {collected(call, type, 1), type};
}

Typed lowerArrayConcatAggregate(Call& call) {
  return {collected(call, call.type(0), 1), call.type(0)};
}

Expr lowerStringAggregate(Call& call) {
  return callOf("array_to_string", collected(call, arrayOf(TypeKind::Varchar), 2, true), call.takeOr(1, ""));
}

}  // namespace

Functions collectingAggregates() {
  const auto* texts = "text[, constant text[, constant integer]]";
  return withRole(Function::Role::DistinctAggregate,
                  {
                      {"ARRAY_AGG", "scalar[, constant integer]", lowerArrayAggregate},
                      {"ARRAY_CONCAT_AGG", "array[, constant integer]", lowerArrayConcatAggregate},
                      giving("STRING_AGG", texts, kVarchar, lowerStringAggregate),
                      giving("LISTAGG", texts, kVarchar, lowerStringAggregate),
                  });
}

}  // namespace henge::sql::functions
