// Functions that build arrays and take them apart. A multi-value row is one array here, and so is a scalar.
#include "base/array.hpp"
#include "query/expression/families/comparison.hpp"
#include "query/expression/families/operands.hpp"
#include "query/expression/limits.hpp"

namespace henge::expression {
namespace {

using enum ValueType;

NodePtr bindArrayOf(const Call& call) {
  auto elements = call.scalars();
  const auto type = commonTypeOf(elements);
  checkElementType(call, type);
  const auto build = [type](const Row& row) -> Value {
    std::string bytes;
    for (std::size_t at = 0; at < row.size(); ++at) {
      const auto element = row.value(at);
      checkValueBytes(bytes.append(encodeArray({&element, 1}, type)).size());
    }
    return bytes;
  };
  return call.rowWise(arrayTypeOf(type), castAllTo(std::move(elements), type), build, Nulls::Pass);
}

NodePtr bindArrayLength(const Call& call) {
  return call.rowWise(Long, {call.array(0)},
                      [](const Row& row) -> Value { return std::ssize(row.array(0)); });
}

/// `First` is the index of the first element.
template <std::int64_t First>
NodePtr bindElementAt(const Call& call) {
  const auto array = call.array(0);
  return call.rowWise(elementTypeOf(array->type()), {array, call.as(1, Long)}, [](const Row& row) {
    const auto index = row.integer(1);
    return index >= First && index - First < std::ssize(row.array(0)) ? row.array(0)[index - First] : Value();
  });
}

template <std::int64_t First>
NodePtr bindIndexOf(const Call& call) {
  const std::vector arguments{call.array(0), call.scalar(1)};
  checkElementType(call, arguments[1]->type());
  const auto find = [](const Row& row) {
    const auto& elements = row.array(0);
    const auto found = std::ranges::find(elements, row.value(1));
    return found != elements.end() ? Value(First + (found - elements.begin())) : Value();
  };
  return call.rowWise(Long, arguments, find, Nulls::Pass);
}

enum class Addition : std::uint8_t { Element, ElementInFront, Array };

/// The result has the type of the array that is added to.
Function arrayAddition(std::string_view name, Addition addition, bool asSet) {
  const auto add = [=](const Row& row) -> Value {
    if (row.isNull(0) || (addition == Addition::Array && row.isNull(1))) {
      return {};
    }
    auto elements = row.array(0);
    if (addition == Addition::Array) {
      elements.insert(elements.end(), row.array(1).begin(), row.array(1).end());
    } else {
      elements.insert(addition == Addition::Element ? elements.end() : elements.begin(), row.value(1));
    }
    checkElementCount(elements.size());
    return encodeArray(asSet ? sortedDistinct(std::move(elements)) : elements, elementTypeOf(row.type(0)));
  };
  return {name, {2, 2}, [=](const Call& call) {
            const std::size_t arrayAt = addition == Addition::ElementInFront ? 1 : 0;
            const auto array = call.array(arrayAt);
            const auto type = array->type();
            const auto added = call.as(1 - arrayAt, addition == Addition::Array ? type : elementTypeOf(type));
            return call.rowWise(type, {array, added}, add, Nulls::Pass);
          }};
}

/// As in Druid, nulls stand for what lies past the array's end.
Value sliceArray(const Row& row) {
  const auto& all = row.array(0);
  const auto start = row.integer(1);
  const auto end = row.size() > 2 ? row.integer(2) : std::ssize(all);
  if (start < 0 || start > std::ssize(all) || start > end) {
    return {};
  }
  checkElementCount(end - start);
  std::vector slice(all.begin() + start, all.begin() + std::min(end, std::ssize(all)));
  slice.resize(end - start);
  return encodeArray(slice, elementTypeOf(row.type(0)));
}

NodePtr bindArraySlice(const Call& call) {
  std::vector arguments{call.array(0), call.as(1, Long)};
  if (call.size() > 2) {
    arguments.push_back(call.as(2, Long));
  }
  return call.rowWise(arguments[0]->type(), arguments, sliceArray);
}

NodePtr bindArrayToString(const Call& call) {
  const auto join = [](const Row& row) -> Value {
    const auto& elements = row.array(0);
    if (row.isNull(0) || (elements.size() == 1 && isNull(elements[0]))) {
      return {};
    }
    std::string text;
    for (std::size_t at = 0; at < elements.size(); ++at) {
      checkValueBytes(text.append(at > 0 ? row.text(1) : "").append(describe(elements[at], String)).size());
    }
    return text;
  };
  return call.rowWise(String, {call.array(0), call.as(1, String)}, join, Nulls::Pass);
}

Value arrayQuantile(const Row& row) {
  auto numbers = row.array(0);
  std::erase(numbers, Value());
  std::ranges::sort(numbers, precedes);
  const auto rank = row.floating(1);
  if (numbers.empty() || !(rank >= 0 && rank <= 1)) {
    return std::nan("");
  }
  const auto place = rank * static_cast<double>(numbers.size() - 1);
  const auto below = std::get<double>(numbers[truncateToLong(place)]);
  const auto above = std::get<double>(numbers[truncateToLong(std::ceil(place))]);
  return below == above ? below : below + ((place - std::floor(place)) * (above - below));
}

}  // namespace

Functions arrayFunctions() {
  const auto asTexts = [](const Call& call) { return call.as(0, StringArray); };
  return {
      {"array", {1}, bindArrayOf},
      {"array_length", {1, 1}, bindArrayLength},
      {"array_offset", {2, 2}, bindElementAt<0>},
      {"array_ordinal", {2, 2}, bindElementAt<1>},
      {"array_offset_of", {2, 2}, bindIndexOf<0>},
      {"array_ordinal_of", {2, 2}, bindIndexOf<1>},
      arrayAddition("array_append", Addition::Element, false),
      arrayAddition("array_prepend", Addition::ElementInFront, false),
      arrayAddition("array_concat", Addition::Array, false),
      arrayAddition("array_set_add", Addition::Element, true),
      arrayAddition("array_set_add_all", Addition::Array, true),
      {"array_slice", {2, 3}, bindArraySlice},
      {"array_to_string", {2, 2}, bindArrayToString},
      simple("array_quantile", Double, {DoubleArray, Double}, arrayQuantile),
      {"mv_to_array", {1, 1}, asTexts},
      {"array_to_mv", {1, 1}, asTexts},
  };
}

}  // namespace henge::expression
