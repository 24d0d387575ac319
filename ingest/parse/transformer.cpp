#include "ingest/parse/transformer.hpp"

#include "ingest/parse/column_builder.hpp"
#include "ingest/parse/spelling.hpp"
#include "ingest/parse/timestamp.hpp"
#include "ingest/parse/transform_limit.hpp"
#include "query/expression/functions.hpp"
#include "query/expression/parser.hpp"
#include "query/expression/work_scope.hpp"

namespace henge {
namespace {

// Enough to pay for binding the expressions, and little enough to stay near the processor.
constexpr std::size_t kMaxHeldEvents = 2 * kBlockRows;
constexpr std::size_t kMaxHeldEventBytes = 2 * kMiB;
/// Of all transforms, for the events that are held together.
constexpr std::size_t kMaxTransformedBytes = 64 * kMiB;
/// Events that need more between them are evaluated in halves.
constexpr std::size_t kTransformScratchBytes = 4 * kMaxTransformedBytes;

/// In Druid a JSON boolean is 1 or 0 to an expression, but text to any other filter. Within a filter, this
/// marks the names that an expression reads.
constexpr std::string_view kExpressionMark{"\0", 1};

std::string_view unmarked(std::string_view name) {
  return name.substr(name.starts_with(kExpressionMark) ? kExpressionMark.size() : 0);
}

std::optional<Expr> preparedFilter(std::optional<Expr> filter) {
  const auto mark = [](Expr& node) {
    if (node.kind == Expr::Kind::Column && node.name != kTimeColumn) {
      node.name = std::string(kExpressionMark).append(unmarked(node.name));
    }
  };
  if (filter) {
    renewNow(*filter);
    forEachNode(*filter, [&](Expr& node) {
      if (node.isCallOf("holds")) {
        forEachNode(node, mark);
      }
    });
  }
  return filter;
}

ColumnNames columnsReadBy(const std::optional<Expr>& expr) {
  ColumnNames names;
  if (expr) {
    addColumnsOf(*expr, names);
  }
  return names;
}

}  // namespace

Transformer::Transformer(TransformSpec spec, EventFields& fields)
    : fields_(fields),
      filter_(preparedFilter(std::move(spec.filter))),
      condition_(filter_),
      scratch_(kTransformScratchBytes) {
  ColumnNames filtered;
  for (const auto& name : columnsReadBy(filter_)) {
    filtered.emplace(unmarked(name));
  }
  for (auto& [name, expr] : spec.transforms) {
    auto& field = fields_.named(name);
    const bool decides = filtered.erase(name) > 0 || name == kTimeColumn;
    if (const bool isListed = !field.columns.empty() || field.makesPoint;
        decides || isListed || field.mayBecomeDimension) {
      renewNow(expr);
      addColumnsOf(expr, transformsRead_);
      outputs_.push_back({&field, std::move(expr), isListed, decides});
    }
  }
  transformsRead_.erase(std::string(kTimeColumn));
  filtered.erase(std::string(kTimeColumn));
  for (const auto* names : {&transformsRead_, &filtered}) {
    for (const auto& name : *names) {
      addInput(name);
    }
  }
}

void Transformer::addInput(const std::string& name) {
  auto& field = fields_.named(name);
  field.isRead = true;
  inputs_.try_emplace(&field);
}

std::string_view Transformer::keep(std::string_view text) {
  if (text.empty()) {
    return {};
  }
  heldBytes_ += text.size();
  auto* copy = static_cast<char*>(arena_.allocate(text.size(), 1));
  std::ranges::copy(text, copy);
  return {copy, text.size()};
}

std::span<const Scalar> Transformer::keep(std::span<const Scalar> values) {
  heldBytes_ += values.size_bytes();
  auto* copies = std::pmr::polymorphic_allocator<Scalar>(&arena_).allocate(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    std::construct_at(copies + at, Scalar{values[at].kind, keep(values[at].text)});
  }
  return {copies, values.size()};
}

void Transformer::hold(const ParsedEvent& event) {
  for (auto& [field, cells] : inputs_) {
    cells.emplace_back();
  }
  heldBytes_ += (inputs_.size() + outputs_.size()) * sizeof(Cell);
  const auto first = static_cast<std::uint32_t>(heldFields_.size());
  for (auto* field : event.fields) {
    if (!field->isRead && !field->mayBecomeDimension) {
      continue;
    }
    const auto values = keep(field->values);
    heldFields_.push_back({field, values, field->isNested});
    if (const auto input = inputs_.find(field); input != inputs_.end()) {
      input->second.back().values = values;
      input->second.back().problem =
          field->isNested ? keep(fmt::format("field [{}] holds nested JSON; take values out of it with "
                                             "inputFormat.flattenSpec",
                                             excerpt(field->name)))
                          : "";
    }
  }
  events_.push_back({{event.place, keep(event.input), event.fate, keep(event.problem), event.time},
                     {first, static_cast<std::uint32_t>(heldFields_.size())}});
}

bool Transformer::isFull() const {
  return events_.size() >= kMaxHeldEvents || heldBytes_ >= kMaxHeldEventBytes;
}

void Transformer::Inputs::add(const std::string& name, const Cells& itsCells, bool hasBooleansAsLongs) {
  std::vector<ColumnPtr> built;
  for (const auto& rule : spelledColumns()) {
    ColumnBuilder builder(rule);
    for (const auto& cell : itsCells) {
      const auto number = hasBooleansAsLongs ? booleanAsLong(cell.values) : std::nullopt;
      builder.append(number ? std::span(&*number, 1) : cell.values);
    }
    built.push_back(builder.take());
  }
  columns.add(name, std::move(built));
  cells[name] = &itsCells;
}

Buffer<std::uint32_t> Transformer::keptRows() const {
  Buffer<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < events_.size(); ++row) {
    if (events_[row].event.fate == ParsedEvent::Fate::Kept) {
      rows.push_back(row);
    }
  }
  return rows;
}

ColumnPtr Transformer::times() const {
  Buffer<std::int64_t> millis(events_.size());
  std::ranges::transform(events_, millis.begin(), [](const auto& held) { return toMillis(held.event.time); });
  return makeColumn({.longs = std::move(millis)});
}

void Transformer::evaluate(const Expr& expr, const Inputs& inputs, Rows rows,
                           const SpelledFields::Evaluate& onAlike,
                           const std::function<void(std::uint32_t, std::string_view)>& onFailure,
                           const SpelledFields::OnFailure& onNoNumber) {
  Buffer<std::uint32_t> readable(rows.begin(), rows.end());
  for (const auto& name : columnsReadBy(expr)) {
    if (const auto input = inputs.cells.find(name); input != inputs.cells.end()) {
      std::erase_if(readable, [&](std::uint32_t row) {
        const auto problem = (*input->second)[row].problem;
        if (!problem.empty()) {
          onFailure(row, problem);
        }
        return !problem.empty();
      });
    }
  }
  inputs.columns.forEachAlike(
      expr, readable, onAlike, [&](std::uint32_t row, const Error& error) { onFailure(row, error.what()); },
      onNoNumber);
}

void Transformer::compute(bool deciding, const Inputs& inputs) {
  const auto rows = keptRows();
  for (auto& output : outputs_) {
    if (output.decides != deciding) {
      continue;
    }
    output.cells.assign(events_.size(), {});
    const auto computeAlike = [&](const Table& table, Rows alike) {
      if (resultBytes_ > kMaxTransformedBytes) {
        return;
      }
      const auto column = withArraysAsLists(bindExpr(output.expr, table));
      auto values = column->readAll();
      // One scalar for each event is no more than holding the event costs.
      resultBytes_ +=
          ((std::max<std::size_t>(values.valueCount(), alike.size()) - alike.size()) * sizeof(Scalar)) +
          column->dictionarySize().heapBytes;
      const auto& result = results_.emplace_back(std::move(values), column->dictionary());
      for (std::size_t at = 0; at < alike.size(); ++at) {
        output.cells[alike[at]].values = result.row(at);
      }
    };
    const auto describe = [&](std::string_view problem) {
      return keep(fmt::format("Transform [{}]: {}", excerpt(output.field->name), problem));
    };
    const auto onFailure = [&](std::uint32_t row, std::string_view problem) {
      output.cells[row].problem = describe(problem);
    };
    const auto onNoNumber = [&](std::uint32_t row, const Error& error) {
      if (auto& problem = events_[row].event.problem; problem.empty()) {
        problem = describe(error.what());
      }
    };
    evaluate(output.expr, inputs, rows, computeAlike, onFailure, onNoNumber);
    if (resultBytes_ > kMaxTransformedBytes) {
      fail(ErrorKind::ResourceLimit, "With [{}], {} of {} MiB for {} events", excerpt(output.field->name),
           kTransformsComputeTooMuch, kMaxTransformedBytes / kMiB, events_.size());
    }
  }
}

void Transformer::reject(std::uint32_t row, std::string_view problem) {
  events_[row].event.fate = ParsedEvent::Fate::Unparseable;
  events_[row].event.problem = keep(problem);
}

void Transformer::applyTime(const Output& output) {
  const TimestampSpec millis{.field = {}, .format = TimestampSpec::Format::Milliseconds};
  for (const auto row : keptRows()) {
    const auto& [values, problem] = output.cells[row];
    if (const auto time = values.size() == 1 ? readEventTime(values[0], millis) : std::nullopt) {
      events_[row].event.time = *time;
    } else if (!problem.empty()) {
      reject(row, problem);
    } else {
      const auto given = values[0].kind == Scalar::Kind::Null ? "null" : excerpt(values[0].text);
      reject(row, fmt::format("Transform [{}] gives [{}], which is no count of milliseconds in the years 0 "
                              "to 9999",
                              kTimeColumn, values.size() > 1 ? "a list" : given));
    }
  }
}

void Transformer::applyFilter() {
  Inputs inputs;
  inputs.columns.add(std::string(kTimeColumn), {times()});
  for (const auto& name : columnsReadBy(filter_)) {
    if (name != kTimeColumn) {
      const auto* field = &fields_.named(unmarked(name));
      const auto output = std::ranges::find(outputs_, field, &Output::field);
      inputs.add(name, output == outputs_.end() ? inputs_.at(field) : output->cells,
                 name.starts_with(kExpressionMark));
    }
  }
  const auto rows = keptRows();
  for (const auto row : rows) {
    events_[row].event.fate = ParsedEvent::Fate::ThrownAway;
  }
  const auto test = [&](const Table& table, Rows alike) {
    for (const auto at : condition_.bind(table)->passingRows(table.rows)) {
      events_[alike[at]].event.fate = ParsedEvent::Fate::Kept;
    }
  };
  evaluate(*filter_, inputs, rows, test, [&](std::uint32_t row, std::string_view problem) {
    reject(row, fmt::format("The filter of the transformSpec cannot be decided: {}", problem));
  });
}

void Transformer::fillFields(std::size_t row, std::vector<KnownField*>& fields) {
  auto& [event, range] = events_[row];
  for (const auto& [field, values, isNested] : std::span(heldFields_).subspan(range.begin, range.size())) {
    field->values.assign(values.begin(), values.end());
    field->isNested = isNested;
    fields.push_back(field);
  }
  for (const auto& output : outputs_) {
    if (std::ranges::find(fields, output.field) == fields.end()) {
      if (!output.isListed) {
        continue;
      }
      fields.push_back(output.field);
    }
    const auto& [values, problem] = output.cells[row];
    output.field->values.assign(values.begin(), values.end());
    output.field->isNested = false;
    event.problem = event.problem.empty() ? problem : event.problem;
  }
  event.fields = fields;
}

std::size_t Transformer::release(const std::function<void(const ParsedEvent&)>& visit) {
  if (events_.empty()) {
    return 0;
  }
  InlineExecutor here;
  const SystemClock clock;
  const WorkContext context{scratch_, here, clock};
  std::optional<expression::WorkScope> scope(std::in_place, context);
  Inputs inputs;
  inputs.columns.add(std::string(kTimeColumn), {times()});
  for (const auto& name : transformsRead_) {
    inputs.add(name, inputs_.at(&fields_.named(name)), true);
  }
  compute(true, inputs);
  if (const auto time = std::ranges::find(outputs_, &fields_.named(kTimeColumn), &Output::field);
      time != outputs_.end()) {
    applyTime(*time);
  }
  if (filter_) {
    applyFilter();
  }
  compute(false, inputs);
  scope.reset();

  std::vector<KnownField*> fields;
  for (std::size_t row = 0; row < events_.size(); ++row) {
    if (events_[row].event.fate == ParsedEvent::Fate::Kept) {
      fields.clear();
      fillFields(row, fields);
    }
    visit(events_[row].event);
  }
  events_.clear();
  heldFields_.clear();
  results_.clear();
  for (auto& [field, cells] : inputs_) {
    cells.clear();
  }
  arena_.release();
  heldBytes_ = 0;
  return std::exchange(resultBytes_, 0);
}

}  // namespace henge
