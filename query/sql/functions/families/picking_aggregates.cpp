// The aggregates that give the value of one row.
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {
namespace {

/// A stored first or last holds its value with its time.
Type pickedTypeOf(const Type& type) {
  static const std::map<std::string_view, TypeKind> kPairs{{"serializablePairLongLong", TypeKind::Bigint},
                                                           {"serializablePairLongFloat", TypeKind::Float},
                                                           {"serializablePairLongDouble", TypeKind::Double},
                                                           {"serializablePairLongString", TypeKind::Varchar}};
  if (const auto pair = kPairs.find(type.complexName); pair != kPairs.end()) {
    return {pair->second};
  }
  if (type.kind == TypeKind::Array || type.kind == TypeKind::Complex) {
    fail(ErrorKind::InvalidInput, "It takes a scalar or a stored first or last, not a value of type {}",
         fullNameOf(type));
  }
  return type;
}

/// The options start at `optionsAt`.
Typed lowerPick(Call& call, std::string_view suffix, std::optional<Expr> time, std::size_t optionsAt) {
  const auto type = pickedTypeOf(call.type(0));
  auto spec = aggregatorOf(aggregatorFor(type, suffix), call.take(0));
  spec.time = std::move(time);
  call.setOption(spec, "maxStringBytes", optionsAt);
  call.setOption(spec, "aggregateMultipleValues", optionsAt + 1);
  return {call.resultOf(std::move(spec)), type};
}

Function byRowTime(std::string_view name, std::string_view suffix) {
  return {name, "any[, constant integer]", [suffix](Call& call) {
            if (!call.rowTime && call.type(0).kind != TypeKind::Complex) {
              fail(ErrorKind::InvalidInput, "Its rows have no column __time. Use {}_BY, and name a time",
                   call.name);
            }
            return lowerPick(call, suffix, call.rowTime, 1);
          }};
}

Function byGivenTime(std::string_view name, std::string_view suffix) {
  return {name, "any, time[, constant integer]",
          [suffix](Call& call) { return lowerPick(call, suffix, call.take(1), 2); }};
}

Typed lowerAnyValue(Call& call) {
  return lowerPick(call, "Any", call.rowTime, 1);
}

}  // namespace

Functions pickingAggregates() {
  return withRole(Function::Role::Aggregate,
                  {
                      byRowTime("EARLIEST", "First"),
                      byRowTime("LATEST", "Last"),
                      byGivenTime("EARLIEST_BY", "First"),
                      byGivenTime("LATEST_BY", "Last"),
                      {"ANY_VALUE", "any[, constant integer[, constant boolean]]", lowerAnyValue},
                  });
}

}  // namespace henge::sql::functions
