#include "query/expression/coercion.hpp"

#include "base/array.hpp"
#include "base/text.hpp"
#include "query/expression/cast.hpp"
#include "query/expression/lists.hpp"
#include "query/expression/number_wise.hpp"
#include "query/expression/precompute.hpp"
#include "query/expression/row_wise.hpp"

namespace henge::expression {
namespace {

bool spells(std::string_view text, std::string_view word) {
  return text.size() == word.size() && lowerCase(text) == word;
}

NodePtr castNumber(NodePtr node, ValueType type) {
  if (type == ValueType::Long) {
    return mapNumbers<double>(std::move(node), [](double number) { return truncateToLong(number); });
  }
  if (node->type() == ValueType::Long) {
    node = mapNumbers<std::int64_t>(std::move(node), [](auto number) { return static_cast<double>(number); });
  }
  if (type == ValueType::Float) {
    return numberWise({type}, std::move(node), [](Vector& values) {
      std::ranges::transform(values.doubles, values.doubles.begin(), roundToFloat);
    });
  }
  return node->type() == type ? node : numberWise({type}, node, [](Vector&) {}, Kernel::Total);
}

Value castValue(const Row& row, ValueType type) {
  if (row.type(0) == ValueType::Float && type == ValueType::String) {
    return formatFloating(row.floating(0), ValueType::Float);
  }
  if (!isArray(type) && !isArray(row.type(0))) {
    return coerce(row.value(0), type);
  }
  auto elements = isArray(row.type(0)) ? row.array(0) : std::vector{row.value(0)};
  if (!isArray(type)) {
    return elements.size() == 1 ? coerce(elements[0], type) : Value();
  }
  for (auto& element : elements) {
    element = coerce(element, elementTypeOf(type));
  }
  return encodeArray(elements, elementTypeOf(type));
}

}  // namespace

Value coerce(const Value& value, ValueType type) {
  const auto* text = isNumeric(type) ? std::get_if<std::string>(&value) : nullptr;
  if (text != nullptr && (spells(*text, "true") || spells(*text, "false"))) {
    return convert(truthValue(spells(*text, "true")), type);
  }
  return convert(value, type);
}

std::string describe(const Value& value, ValueType type) {
  if (isNull(value)) {
    return "null";
  }
  if (!isArray(type)) {
    return std::get<std::string>(convert(value, ValueType::String));
  }
  std::string text = "[";
  std::string_view separator;
  for (const auto& element : decodeArray(std::get<std::string>(value), elementTypeOf(type))) {
    text.append(std::exchange(separator, ", ")).append(describe(element, elementTypeOf(type)));
  }
  return text + ']';
}

ValueType commonTypeOf(const std::vector<NodePtr>& nodes) {
  std::optional<ValueType> common;
  for (const auto& node : nodes) {
    if (!node->isUntyped()) {
      common = commonType(common.value_or(node->type()), node->type());
    }
  }
  return common.value_or(ValueType::Long);
}

NodePtr castTo(NodePtr node, ValueType type) {
  const auto from = node->type();
  if (node->isUntyped()) {
    return constantNode({}, type);
  }
  if (from == type) {
    return node;
  }
  if (from == ValueType::State || type == ValueType::State || type == ValueType::Json) {
    fail(ErrorKind::InvalidInput, "A value of type {} cannot be read as {}", typeName(from), typeName(type));
  }
  if (isNumeric(from) && isNumeric(type)) {
    return precompute(castNumber(std::move(node), type));
  }
  return precompute(
      rowWise("cast", type, {std::move(node)}, [type](const Row& row) { return castValue(row, type); }));
}

NodePtr castRowsTo(NodePtr node, ValueType type) {
  if (isArray(node->type()) && type == ValueType::String) {
    return precompute(unpackArrays(castTo(std::move(node), ValueType::StringArray)));
  }
  if (!node->shape().multiValue || node->type() == type) {
    return castTo(std::move(node), type);
  }
  if (isArray(type)) {
    return castTo(precompute(packValues(std::move(node))), type);
  }
  const auto value = Variable::over(*node);
  return precompute(mapValues({std::move(node)}, {{value}, castTo(value, type)}));
}

NodePtr truthOf(NodePtr node) {
  if (node->type() == ValueType::Long || node->isUntyped()) {
    return castTo(std::move(node), ValueType::Long);
  }
  if (isFloating(node->type())) {
    return precompute(mapNumbers<double>(std::move(node), [](double number) { return number > 0; }));
  }
  return precompute(rowWise("cast", ValueType::Long, {std::move(node)}, [](const Row& row) {
    if (!isArray(row.type(0))) {
      return truthValue(spells(row.text(0), "true"));
    }
    const auto only = row.array(0).size() == 1 ? row.array(0)[0] : Value();
    const auto* text = std::get_if<std::string>(&only);
    return truthValue(text != nullptr ? spells(*text, "true")
                                      : convert(only, ValueType::Long) > truthValue(false));
  }));
}

}  // namespace henge::expression
