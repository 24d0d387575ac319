// Casts, and what settles the type of an array literal or a virtual column.
#include "base/text.hpp"
#include "query/expression/coercion.hpp"
#include "query/expression/registry.hpp"

namespace henge::expression {
namespace {

ValueType typeNumberedBy(const Value& number) {
  return static_cast<ValueType>(std::get<std::int64_t>(number));
}

NodePtr bindCast(const Call& call) {
  using enum ValueType;
  static const std::map<std::string, ValueType> kTypes{{"long", Long},
                                                       {"float", Double},
                                                       {"double", Double},
                                                       {"string", String},
                                                       {"array<long>", LongArray},
                                                       {"array<double>", DoubleArray},
                                                       {"array<string>", StringArray},
                                                       {"long_array", LongArray},
                                                       {"double_array", DoubleArray},
                                                       {"string_array", StringArray}};
  const auto name = call.constantText(1).value_or("null");
  const auto found = kTypes.find(lowerCase(name));
  if (found == kTypes.end()) {
    call.reject(fmt::format("the type [{}] is not supported; use LONG, DOUBLE, STRING or an ARRAY<> of one",
                            excerpt(name)));
  }
  return castTo(isArray(found->second) ? call.whole(0) : call.scalar(0), found->second);
}

NodePtr bindArrayLiteral(const Call& call) {
  return constantNode(call.constant(0), typeNumberedBy(call.constant(1)));
}

/// As in Druid, a virtual column's `outputType` only reads text as a number, or an array as a multi-value
/// row.
NodePtr bindVirtualColumn(const Call& call) {
  auto node = call.column(0);
  if (call.size() == 1) {
    return node;
  }
  const auto wanted = typeNumberedBy(call.constant(1));
  const bool converts = node->isUntyped() || (node->type() == ValueType::String && isNumeric(wanted)) ||
                        (isArray(node->type()) && wanted == ValueType::String);
  return converts ? castRowsTo(std::move(node), wanted) : node;
}

/// The arguments are pairs: a column, and what to give if it is the first that the table has.
NodePtr bindFallback(const Call& call) {
  for (std::size_t at = 0; at < call.size(); at += 2) {
    if (!call.column(at)->isUntyped()) {
      return call.column(at + 1);
    }
  }
  return call.column(1);
}

}  // namespace

Functions typeFunctions() {
  return {
      {"cast", {2, 2}, bindCast},
      internal({"array_literal", {2, 2}, bindArrayLiteral}),
      internal({"virtual_column", {1, 2}, bindVirtualColumn}),
      internal({"convert",
                {2, 2},
                [](const Call& call) { return call.column(0, typeNumberedBy(call.constant(1))); }}),
      internal({"fallback", {2}, bindFallback}),
  };
}

}  // namespace henge::expression
