// Functions that ask whether values are among an array's elements.
#include "base/array.hpp"
#include "query/expression/families/comparison.hpp"
#include "query/expression/families/operands.hpp"
#include "query/expression/families/prepared.hpp"

namespace henge::expression {
namespace {

using enum ValueType;

/// What has no equal of that type stays as it is, and so matches no element.
Value asElementOf(ValueType array, const Value& value) {
  auto element = coerce(value, elementTypeOf(array));
  const bool exact = array != LongArray || coerce(element, Double) == coerce(value, Double);
  return exact && !isNull(element) ? element : value;
}

/// The elements of an array or the one scalar, as `array` would hold them, sorted and distinct.
std::vector<Value> soughtIn(ValueType array, const Value& sought, ValueType type) {
  auto values = isArray(type) && !isNull(sought)
                    ? decodeArray(std::get<std::string>(sought), elementTypeOf(type))
                    : std::vector{sought};
  for (auto& value : values) {
    value = asElementOf(array, value);
  }
  return sortedDistinct(std::move(values));
}

bool holdsAll(const std::vector<Value>& elements, const std::vector<Value>& sorted) {
  return std::ranges::includes(sortedDistinct(elements), sorted, precedes);
}

bool holdsAny(const std::vector<Value>& elements, const std::vector<Value>& sorted) {
  return std::ranges::any_of(
      elements, [&](const Value& element) { return std::ranges::binary_search(sorted, element, precedes); });
}

/// Null unless the subject is a long, and the array a literal of longs without null.
NodePtr bindLongInList(const NodePtr& subject, const Node& array) {
  constexpr std::size_t kMostPasses = 16;
  const auto* bytes = std::get_if<std::string>(array.constant());
  if (subject->type() != Long || array.type() != LongArray || bytes == nullptr) {
    return nullptr;
  }
  std::vector<std::int64_t> sorted;
  for (const auto& element : sortedDistinct(decodeArray(*bytes, Long))) {
    if (isNull(element)) {
      return nullptr;
    }
    sorted.push_back(std::get<std::int64_t>(element));
  }
  const auto test = [sorted](Vector& values) {
    const auto subjects = std::exchange(values.longs, Buffer<std::int64_t>(values.longs.size(), 0));
    if (sorted.size() > kMostPasses) {
      std::ranges::transform(subjects, values.longs.begin(),
                             [&](auto value) { return std::ranges::binary_search(sorted, value); });
      return;
    }
    for (const auto element : sorted) {
      kernels::vectorLoop(subjects.size(),
                          [element, in = subjects.data(), found = values.longs.data()](std::size_t at) {
                            found[at] |= static_cast<std::int64_t>(in[at] == element);
                          });
    }
  };
  return numberWise({Long}, subject, test, Kernel::Total);
}

NodePtr bindScalarInArray(const Call& call) {
  const std::vector arguments{call.scalar(0), call.array(1)};
  checkElementType(call, arguments[0]->type());
  if (auto inList = bindLongInList(arguments[0], *arguments[1])) {
    return inList;
  }
  const auto prepare = [type = arguments[1]->type()](const Settings& settings) -> RowFunction {
    if (isNull(settings[0])) {
      return nullptr;
    }
    return [type, sorted = soughtIn(type, settings[0], type)](const Row& row) {
      const bool found = std::ranges::binary_search(sorted, asElementOf(type, row.value(0)), precedes);
      return found || !row.isNull(0) ? truthValue(found) : Value();
    };
  };
  return preparedRowWise(call, Long, arguments, prepare, Nulls::Pass);
}

template <bool WantsAll>
NodePtr bindArrayTest(const Call& call) {
  const std::vector arguments{call.array(0), WantsAll ? call.whole(1) : call.array(1)};
  const auto prepare = [array = arguments[0]->type(), type = arguments[1]->type()](const Settings& settings) {
    return [isNullArray = isArray(type) && isNull(settings[0]),
            sought = soughtIn(array, settings[0], type)](const Row& row) {
      return truthValue(!isNullArray && (WantsAll ? holdsAll : holdsAny)(row.array(0), sought));
    };
  };
  return preparedRowWise(call, Long, arguments, prepare);
}

/// A multi-value row cannot be null or empty: it then holds one null.
const std::vector<Value>& valuesOfRow(const Row& row) {
  static const std::vector<Value> kOneNull(1);
  return row.array(0).empty() ? kOneNull : row.array(0);
}

RowFunction prepareMultiValueContains(const Settings& settings) {
  return [sought = soughtIn(StringArray, settings[0], StringArray)](const Row& row) {
    return truthValue(holdsAll(valuesOfRow(row), sought));
  };
}

RowFunction prepareMultiValueOverlap(const Settings& settings) {
  return [sought = soughtIn(StringArray, settings[0], StringArray)](const Row& row) {
    const auto& values = valuesOfRow(row);
    const bool found = holdsAny(values, sought);
    const bool unknown = !found && !sought.empty() && std::ranges::any_of(values, isNull);
    return unknown ? Value() : truthValue(found);
  };
}

Function multiValueTest(std::string_view name, RowFunction (*prepare)(const Settings&)) {
  return {name, {2, 2}, [prepare](const Call& call) {
            return preparedRowWise(call, Long, call.allAs(StringArray), prepare, Nulls::Pass);
          }};
}

}  // namespace

Functions membershipFunctions() {
  return {
      {"scalar_in_array", {2, 2}, bindScalarInArray},
      {"array_contains", {2, 2}, bindArrayTest<true>},
      {"array_overlap", {2, 2}, bindArrayTest<false>},
      multiValueTest("mv_contains", prepareMultiValueContains),
      multiValueTest("mv_overlap", prepareMultiValueOverlap),
      simple(
          "mv_harmonize_nulls", StringArray, {StringArray},
          [](const Row& row) -> Value { return encodeArray(valuesOfRow(row), String); }, 0, Nulls::Pass),
  };
}

}  // namespace henge::expression
