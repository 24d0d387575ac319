#include "query/sql/planner/windows.hpp"

#include "base/codec.hpp"
#include "base/text.hpp"
#include "query/sql/planner/grouping.hpp"

namespace henge::sql::planner {
namespace {

using FunctionKind = WindowFunction::Kind;

struct WindowSignature {
  FunctionKind kind;
  std::string_view parameters{};
  std::size_t least = 0;
  std::size_t most = 0;
};

const std::map<std::string_view, WindowSignature>& windowFunctions() {
  using enum FunctionKind;
  static const std::map<std::string_view, WindowSignature> kFunctions{
      {"ROW_NUMBER", {RowNumber}},
      {"RANK", {Rank}},
      {"DENSE_RANK", {DenseRank}},
      {"PERCENT_RANK", {PercentRank}},
      {"CUME_DIST", {CumeDist}},
      {"NTILE", {Ntile, "buckets", 1, 1}},
      {"LAG", {Lag, "x[, distance[, default]]", 1, 3}},
      {"LEAD", {Lead, "x[, distance[, default]]", 1, 3}},
      {"FIRST_VALUE", {FirstValue, "x", 1, 1}},
      {"LAST_VALUE", {LastValue, "x", 1, 1}},
      {"NTH_VALUE", {NthValue, "x, place", 2, 2}}};
  return kFunctions;
}

/// How far a RANGE reaches, in the units of the sort key.
Value bindRangeOffset(const ast::Node& offset, std::span<const Type> keys, const Binder& binder) {
  if (keys.size() != 1 || (!isNumber(keys[0].kind) && !isTime(keys[0].kind))) {
    failAt(offset.position, "RANGE with an offset needs ORDER BY one number or time");
  }
  binder.planning->noteUse(offset, keys[0]);
  const auto bound = binder.bind(offset);
  if (bound.type.kind == TypeKind::Null && binder.planning->onlyDescribes()) {
    return std::int64_t{0};
  }
  auto value = blaming(offset.position, [&] { return constantOf(bound.expr); }).value_or(Value());
  const bool ofTime = isTime(keys[0].kind);
  const bool suits = ofTime ? bound.type.kind == TypeKind::DayInterval : isNumber(bound.type.kind);
  if (!suits || isNull(value) || !(std::get<double>(convert(value, ValueType::Double)) >= 0)) {
    failAt(offset.position, "This RANGE's offset must be a constant {} that is not negative",
           ofTime ? "INTERVAL of days or shorter units" : "number");
  }
  return value;
}

Value bindEdge(const ast::FrameEdge& edge, bool countsRows, std::span<const Type> keys,
               const Binder& binder) {
  using enum ast::FrameEdge::Kind;
  if (edge.kind != Preceding && edge.kind != Following) {
    return edge.kind == CurrentRow ? Value(std::int64_t{0}) : Value();
  }
  auto distance =
      countsRows ? static_cast<std::int64_t>(binder.bindCount(edge.offset, "A frame's offset").value_or(0))
                 : bindRangeOffset(edge.offset, keys, binder);
  if (edge.kind == Following) {
    return distance;
  }
  const auto* whole = std::get_if<std::int64_t>(&distance);
  return whole != nullptr ? Value(-*whole) : Value(-std::get<double>(distance));
}

WindowFrame bindFrame(const ast::Frame& frame, std::span<const Type> keys, const Binder& binder) {
  using enum ast::FrameEdge::Kind;
  if (frame.start.kind > frame.end.kind || frame.start.kind == UnboundedFollowing ||
      frame.end.kind == UnboundedPreceding) {
    failAt(frame.position, "A window's frame cannot start after its end");
  }
  return {frame.countsRows, bindEdge(frame.start, frame.countsRows, keys, binder),
          bindEdge(frame.end, frame.countsRows, keys, binder)};
}

/// Fills in the function from the call's arguments, and gives the type of its result.
Type bindArguments(WindowFunction& function, const ast::Node& call, const Binder& binder) {
  using enum FunctionKind;
  const auto& signature = windowFunctions().at(call.name);
  const auto& arguments = call.arguments;
  const bool readsValues = signature.kind >= Lag;
  if (arguments.size() < signature.least || arguments.size() > signature.most || call.distinct ||
      call.filter || (call.ignoresNulls && !readsValues)) {
    failAt(call.position, "{0} is called as {0}({1}){2} OVER (...)", call.name, signature.parameters,
           readsValues ? " [IGNORE NULLS]" : "");
  }
  function.kind = signature.kind;
  function.ignoresNulls = call.ignoresNulls;
  if (const std::size_t at = readsValues ? 1 : 0; at < arguments.size()) {
    const auto what = fmt::format("Argument {} of {}", at + 1, call.name);
    function.amount = static_cast<std::int64_t>(binder.bindCount(arguments[at], what).value_or(1));
    if (function.amount == 0 && (function.kind == Ntile || function.kind == NthValue)) {
      failAt(arguments[at].position, "{} must be at least 1", what);
    }
  }
  if (!readsValues) {
    return {function.kind == PercentRank || function.kind == CumeDist ? TypeKind::Double : TypeKind::Bigint};
  }
  auto input = binder.bindRoot(arguments[0]);
  if (arguments.size() == 3) {
    blaming(arguments[2].position, [&] {
      auto fallback = binder.bindRoot(arguments[2]);
      // Some clients type every parameter as text.
      const bool isSpelled = fallback.type.kind == TypeKind::Varchar && input.type.kind != TypeKind::Null;
      const auto type = isSpelled ? input.type : commonTypeOf(std::array{input.type, fallback.type});
      input = castTo(std::move(input), type, binder.planning->settings());
      function.fallback = castTo(std::move(fallback), type, binder.planning->settings()).expr;
    });
  }
  function.input = std::move(input.expr);
  function.type = valueTypeOf(input.type);
  return input.type;
}

}  // namespace

bool isWindowFunction(std::string_view name) {
  return windowFunctions().contains(name);
}

/// A named window builds only on those before it, so there are no cycles.
ast::Window Windows::resolve(ast::Window window, std::size_t namedBefore) const {
  while (!window.base.empty()) {
    const auto earlier = std::span(*named_).first(namedBefore);
    const auto found = std::ranges::find(earlier, window.base, [](const auto& entry) { return entry.first; });
    if (found == earlier.end()) {
      failAt(window.position, "Window '{}' not found", excerpt(window.base));
    }
    auto base = found->second;
    if (!window.partitionBy.empty() || (!window.orderBy.empty() && !base.orderBy.empty()) ||
        (window.frame && base.frame)) {
      failAt(window.position,
             "A window that builds on '{}' may only add an ORDER BY or a frame that it lacks",
             excerpt(window.base));
    }
    base.orderBy = window.orderBy.empty() ? base.orderBy : window.orderBy;
    base.frame = window.frame ? window.frame : base.frame;
    window = std::move(base);
    namedBefore = found - earlier.begin();
  }
  return window;
}

Windows::Shared& Windows::sharedBy(const ast::Window& window, const Binder& binder) {
  checkListLength(window.partitionBy.size() + window.orderBy.size(), "A window", window.position);
  Shared shared;
  shared.encoding = codec::encode(std::vector{window.partitionBy.size(), window.orderBy.size()});
  for (const auto& key : window.partitionBy) {
    const auto& value = shared.partitionBy.emplace_back(binder.bindRoot(key));
    checkComparable(value.type, "PARTITION BY", key.position);
    shared.encoding += codec::encode(value.expr);
  }
  for (const auto& item : window.orderBy) {
    const auto& value = shared.orderBy.emplace_back(item, binder.bindRoot(item.key)).second;
    shared.encoding +=
        codec::encode(value.expr) + codec::encode(item.descending) + codec::encode(item.nullsFirst);
  }
  const auto found = std::ranges::find(windows_, shared.encoding, &Shared::encoding);
  if (found != windows_.end()) {
    return *found;
  }
  binder.planning->grow({.parts = 1}, window.position);
  return windows_.emplace_back(std::move(shared));
}

std::string Windows::add(Shared& shared, WindowFunction function, Planning& planning) {
  auto& name = columns_[shared.encoding + codec::encode(function)];
  if (name.empty()) {
    name = function.name = planning.freshName();
    if (function.aggregator) {
      function.aggregator->name = name;
    }
    shared.functions.push_back(std::move(function));
  }
  return name;
}

Typed Windows::bind(const ast::Node& call, const Binder& binder) {
  if (!call.over) {
    failAt(call.position, "The window function {} needs an OVER clause", call.name);
  }
  auto inner = binder.in("another window function");
  inner.windows = nullptr;
  inner.aliases = nullptr;
  const auto window = resolve(*call.over, named_->size());
  auto& shared = sharedBy(window, inner);

  WindowFunction function{};
  if (window.frame) {
    std::vector<Type> keys;
    std::ranges::transform(shared.orderBy, std::back_inserter(keys),
                           [](const auto& key) { return key.second.type; });
    function.frame = bindFrame(*window.frame, keys, inner);
  }
  if (isWindowFunction(call.name)) {
    auto type = bindArguments(function, call, inner);
    return {Expr::column(add(shared, std::move(function), *binder.planning)), std::move(type)};
  }
  function.kind = FunctionKind::Aggregate;
  return bindAggregate(call, inner, [&](AggregatorSpec aggregator) {
    function.aggregator = std::move(aggregator);
    return add(shared, function, *binder.planning);
  });
}

bool Windows::isReadBy(const Expr& expr) const {
  const auto read = columnsOf(expr);
  const auto readsFunction = [&](const auto& entry) {
    return read.contains(entry.second) || read.contains(stateColumnOf(entry.second));
  };
  const auto readsMark = [&](const RightSide& later) { return read.contains(later.join.mark.value_or("")); };
  return std::ranges::any_of(columns_, readsFunction) || std::ranges::any_of(laterSubqueries_, readsMark);
}

void Windows::applyTo(Relation& relation, Planning& planning) {
  for (auto& shared : windows_) {
    Window step{.functions = std::move(shared.functions)};
    std::vector<SortKey> keys;
    for (auto& key : shared.partitionBy) {
      step.partitionBy.push_back(materialize(relation.plan, key.expr, planning));
      keys.push_back({step.partitionBy.back()});
    }
    for (auto& [item, value] : shared.orderBy) {
      keys.push_back(step.orderBy.emplace_back(sortKeyOf(item, std::move(value), relation.plan, planning)));
    }
    orderBy(relation, std::move(keys));
    settleOrder(relation);
    relation.plan.then(std::move(step));
  }
  addSubqueries(relation.plan, laterSubqueries_);
}

}  // namespace henge::sql::planner

namespace henge::sql {

std::vector<std::string_view> plannedFunctionNames() {
  std::vector<std::string_view> names{"GROUPING"};
  for (const auto& [name, signature] : planner::windowFunctions()) {
    names.push_back(name);
  }
  return names;
}

}  // namespace henge::sql
