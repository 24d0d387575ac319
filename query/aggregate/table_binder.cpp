#include "query/aggregate/table_binder.hpp"

#include "base/text.hpp"
#include "query/expression/cast.hpp"
#include "query/expression/functions.hpp"
#include "query/expression/work_scope.hpp"

namespace henge {
namespace {

/// What a value costs in a dictionary that is being built, beyond its text and offset.
constexpr std::size_t kBytesPerCommonId = 28;

/// A column does not know its name, so what is wrong with its type is said of the output that reads it.
template <class Bind>
auto bindFor(std::string_view output, Bind bind) {
  auto bound = attempt(bind);
  if (!bound.ok() && bound.error().kind() == ErrorKind::InvalidInput) {
    fail(ErrorKind::InvalidInput, "In [{}]: {}", excerpt(output), bound.error().what());
  }
  return std::move(bound.value());
}

ColumnPtr bindKey(const GroupKey& key, const Expr& expr, const Table& table) {
  auto column = castColumn(bindExpr(expr, table), key.type);
  if (key.refusesMultiValue && column->shape().multiValue) {
    fail(ErrorKind::InvalidInput, "Rows have several values, and groupByEnableMultiValueUnnesting is false");
  }
  return column;
}

/// What binding holds of a table in parts that are each too small to be charged. Zero for usual queries.
std::size_t bytesOfSmallParts(const Aggregate& spec) {
  constexpr std::size_t kUnchargedOutputs = 16;
  constexpr std::size_t kBytesPerOutput = kKiB;
  auto outputs = spec.keys.size();
  for (const auto& aggregator : spec.aggregators) {
    outputs += std::max<std::size_t>(1, fieldsOf(aggregator).size());
  }
  return outputs > kUnchargedOutputs && spec.phase != Aggregate::Phase::Final ? outputs * kBytesPerOutput : 0;
}

}  // namespace

TableBinder::TableBinder(const Aggregate& spec, const AggregateInput& input, const WorkContext& context,
                         const Overflow& overflow)
    : spec_(spec),
      input_(input),
      context_(context),
      overflow_(overflow),
      unbound_(input.tables),
      filter_(input.filter),
      memory_(context.memory, "Grouping") {
  for (const auto& aggregator : spec.aggregators) {
    aggregators_.push_back(makeAggregator(aggregator));
    aggregatorFilters_.emplace_back(aggregator.filter);
    if (aggregator.input && aggregators_.back()->traits().wantsCommonIds) {
      findCachedIds(*aggregator.input);
    }
  }
  for (const auto& key : spec.keys) {
    if (key.type == ValueType::String) {
      findCachedIds(key.expr);
    }
  }
}

/// A computed or missing column is new in every query, so a cache could never find it again.
void TableBinder::findCachedIds(const Expr& expr) {
  const auto hasIt = [&](const TableRows& rows) { return rows.table->find(expr.name) != nullptr; };
  if (input_.idCache == nullptr || input_.tables.size() < 2 || expr.kind != Expr::Kind::Column ||
      std::ranges::none_of(input_.tables, hasIt)) {
    return;
  }
  std::vector<ColumnPtr> columns;
  for (const auto& rows : input_.tables) {
    if (columns.emplace_back(bindExpr(expr, *rows.table))->type() != ValueType::String) {
      return;
    }
  }
  const auto isTooMuch = [&](std::size_t bytes) { return overflow_.isTooMuch(bytes); };
  if (auto ids = input_.idCache->find(input_.datasource, expr.name, columns, context_, isTooMuch)) {
    cachedIds_[expr.name] = std::move(*ids);
  }
}

const CommonIds* TableBinder::cachedIdsOf(const Expr& expr) const {
  const auto found = expr.kind == Expr::Kind::Column ? cachedIds_.find(expr.name) : cachedIds_.end();
  return found == cachedIds_.end() ? nullptr : &found->second;
}

AggregatorInput TableBinder::bindInput(std::size_t aggregator, const Table& table) const {
  const auto& spec = spec_.aggregators[aggregator];
  const auto& function = *aggregators_[aggregator];
  AggregatorInput input;
  if (readsStates()) {
    input.values = table.find(spec.name);
    input.dictionary = input.values ? input.values->dictionary() : nullptr;
    return input;
  }
  std::vector<ColumnPtr> fields;
  for (const auto& expr : fieldsOf(spec)) {
    fields.push_back(bindExpr(expr, table));
  }
  input.values = fields.empty() ? nullptr : function.bindFields(fields);
  input.filter = spec.filter ? aggregatorFilters_[aggregator].bind(table) : nullptr;
  if (function.traits().readsOrder) {
    input.times = bindTimes(spec.time.value_or(Expr::column(kTimeColumn)), table);
  }
  if (input.values && !(function.traits().wantsCommonIds && input.values->type() == ValueType::String)) {
    input.dictionary = input.values->dictionary();
  }
  return input;
}

TableBinder::Bound TableBinder::bind(const TableRows& rows) const {
  const auto& table = *rows.table;
  Bound bound{{.filter = filter_.bind(table), .holdsStates = readsStates(), .firstPlace = rows.firstPlace},
              {}};
  const auto weigh = [&](const Expr& expr, const ColumnPtr& column) {
    const auto [entries, bytes] = column->dictionarySize();
    if (entries > 0 && !readsStates() && column->type() != ValueType::State && cachedIdsOf(expr) == nullptr) {
      bound.dictionaryBytes += bytes + (kBytesPerCommonId * entries);
      const bool computed = table.find(expr.name) != column && entries > 1;
      bound.computedBytes += computed ? (2 * bytes) + (table.rows * sizeof(std::uint32_t)) : 0;
    }
  };
  for (const auto& key : spec_.keys) {
    const auto& expr = readsStates() ? Expr::column(key.name) : key.expr;
    weigh(expr, bound.keys.emplace_back(bindFor(key.name, [&] { return bindKey(key, expr, table); })));
  }
  for (std::size_t at = 0; at < aggregators_.size(); ++at) {
    const auto& input = bound.table.inputs.emplace_back(
        bindFor(spec_.aggregators[at].name, [&] { return bindInput(at, table); }));
    if (const auto& expr = spec_.aggregators[at].input; expr && aggregators_[at]->traits().wantsCommonIds) {
      weigh(*expr, input.values);
    }
  }
  return bound;
}

std::vector<TableBinder::Bound> TableBinder::bindAtOnce(std::span<const TableRows> tables) {
  while (true) {
    std::vector<Bound> bound(std::min(tables.size(), mostAtOnce_));
    try {
      parallelFor(context_.executor, bound.size(), [&](std::size_t index, std::size_t) {
        context_.throwIfStopped();
        const expression::WorkScope scope(context_);
        bound[index] = bind(tables[index]);
      });
      return bound;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::ResourceLimit || bound.size() == 1) {
        throw;
      }
      mostAtOnce_ = bound.size() / 2;
    }
  }
}

std::vector<TableBinder::Bound> TableBinder::bindWhatFits() {
  std::vector<Bound> fitting;
  const auto smallBytes = bytesOfSmallParts(spec_);
  // Filters and expressions charge themselves, so the budget shows what they hold. It shows also what other
  // work has taken meanwhile, which at worst makes this bind fewer tables at a time.
  const auto availableBefore = context_.memory.availableBytes();
  for (std::size_t bytes = 0; fitting.size() < unbound_.size();) {
    const auto taken = availableBefore - std::min(availableBefore, context_.memory.availableBytes());
    if (!fitting.empty() && taken > kMiB && overflow_.isTooMuch(taken)) {
      break;
    }
    // While tables weigh next to nothing, several to a lane spare the lanes waiting for each other.
    const bool areLight = bytes == 0 && taken < fitting.size() * kMiB;
    const auto batch = context_.executor.lanes() * (areLight ? 4 : 1);
    const auto rest = unbound_.subspan(fitting.size());
    for (auto& each : bindAtOnce(rest.first(std::min(rest.size(), batch)))) {
      bytes += each.dictionaryBytes + (2 * each.computedBytes);
      // Segments mostly repeat each other's values, so this is still a cautious guess of their union.
      if (!fitting.empty() && bytes > 0 && overflow_.isTooMuch(bytes * 2 / 3)) {
        return fitting;
      }
      memory_.grow(each.computedBytes + smallBytes);
      fitting.push_back(std::move(each));
    }
  }
  return fitting;
}

BoundTables TableBinder::bindNext() {
  memory_.resize(0);
  auto all = bindWhatFits();
  BoundTables bound{unbound_.first(all.size()), {}, {}};
  unbound_ = unbound_.subspan(all.size());
  if (!spec_.granularity.isAll()) {
    bound.coders.push_back(bucketCoder(bound.rows));
  }
  for (std::size_t key = 0; key < spec_.keys.size(); ++key) {
    std::vector<ColumnPtr> columns;
    std::ranges::transform(all, std::back_inserter(columns),
                           [&](const Bound& each) { return each.keys[key]; });
    if (isNumeric(spec_.keys[key].type)) {
      bound.coders.push_back(makeNumberCoder(std::move(columns)));
    } else {
      auto ids = commonIds(spec_.keys[key].expr, bound.rows, columns);
      bound.coders.push_back(makeTextCoder(std::move(columns), std::move(ids)));
    }
  }
  for (auto& each : all) {
    each.table.number = bound.tables.size();
    bound.tables.push_back(std::move(each.table));
  }
  for (std::size_t at = 0; at < aggregators_.size(); ++at) {
    giveInputsCommonIds(at, bound);
  }
  return bound;
}

KeyCoderPtr TableBinder::bucketCoder(std::span<const TableRows> tables) const {
  std::vector<ColumnPtr> times;
  Interval extent{kEternity.end, kEternity.start};
  const auto widen = [&](const std::optional<Bounds<std::int64_t>>& bounds) {
    const auto known = bounds ? Interval{fromMillis(bounds->least), fromMillis(bounds->most + 1)} : kEternity;
    extent = {std::min(extent.start, known.start), std::max(extent.end, known.end)};
  };
  for (const auto& rows : tables) {
    times.push_back(castColumn(
        bindExpr(Expr::column(readsStates() ? kBucketColumn : kTimeColumn), *rows.table), ValueType::Long));
    if (rows.ranges[0].size() == rows.table->rows) {
      widen(times.back()->longBounds());
      continue;
    }
    for (const auto range : rows.ranges) {
      for (auto block = range.begin / kBlockRows; block < blocksFor(range.end); ++block) {
        widen(times.back()->longBoundsOf(block));
      }
    }
  }
  return makeBucketCoder(std::move(times), spec_.granularity, extent);
}

CommonIds TableBinder::commonIds(const Expr& expr, std::span<const TableRows> tables,
                                 std::span<const ColumnPtr> columns) const {
  const auto* cached = cachedIdsOf(expr);
  if (cached == nullptr || columns[0]->type() != ValueType::String) {
    return commonIdsOf(columns);
  }
  const auto first = cached->maps.begin() + (tables.data() - input_.tables.data());
  return {cached->dictionary, {first, first + std::ssize(tables)}};
}

void TableBinder::giveInputsCommonIds(std::size_t aggregator, BoundTables& bound) const {
  const auto& expr = spec_.aggregators[aggregator].input;
  if (readsStates() || !expr || !aggregators_[aggregator]->traits().wantsCommonIds) {
    return;
  }
  std::vector<AggregatorInput*> inputs;
  std::vector<ColumnPtr> columns;
  for (auto& table : bound.tables) {
    if (auto& input = table.inputs[aggregator]; input.values->type() == ValueType::String) {
      inputs.push_back(&input);
      columns.push_back(input.values);
    }
  }
  if (columns.empty()) {
    return;
  }
  const auto ids = commonIds(*expr, bound.rows, columns);
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    inputs[at]->dictionary = ids.dictionary;
    inputs[at]->idMap = ids.maps[at];
  }
}

}  // namespace henge
