#include "ingest/sql/external_rows.hpp"

#include "base/array.hpp"
#include "ingest/parse/bad_rows.hpp"
#include "ingest/parse/timestamp.hpp"
#include "query/aggregators/families.hpp"
#include "query/aggregators/sketches/data_sketches.hpp"
#include "query/expression/batch.hpp"

namespace henge {
namespace {

/// Bounds a table's memory when short events spread over many columns.
constexpr std::size_t kMaxExternalCells = kMiB;
constexpr std::size_t kMaxOtherFields = 1000;

/// Null if one of them is not of that type.
std::optional<std::vector<Value>> elementsOf(std::span<const Scalar> values, ValueType type) {
  ColumnBuilder builder({.type = type});
  if (!std::ranges::all_of(values, [&](const Scalar& value) { return builder.append({&value, 1}); })) {
    return std::nullopt;
  }
  const auto column = builder.take();
  const expression::Batch batch{column->readAll(), column->dictionary()};
  std::vector<Value> elements(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    elements[at] = batch.valueAt(at);
  }
  return elements;
}

std::string describeContents(const EventField& field) {
  if (field.isNested) {
    return "nested JSON";
  }
  return field.values.size() > 1 ? "a list" : fmt::format("[{}]", excerpt(field.values.at(0).text));
}

/// Throws InvalidInput for a type that cannot be read from a file.
ColumnRule ruleForExternal(const sql::Field& field) {
  if (field.type.kind != sql::TypeKind::Complex) {
    const auto type = valueTypeOf(field.type);
    return {.type = isArray(type) ? ValueType::String : type, .lists = DimensionSpec::Lists::AsGiven};
  }
  for (const auto& [name, import] : {std::pair{kHllSketchType, &importHllSketch},
                                     {kThetaSketchType, &importThetaSketch},
                                     {kQuantilesSketchType, &importQuantileSketch}}) {
    if (name == field.type.complexName) {
      return {.type = ValueType::State, .importState = import};
    }
  }
  fail(ErrorKind::InvalidInput,
       "Column [{}] cannot be read as {}; pick the values of nested JSON with a flattenSpec",
       excerpt(field.name), excerpt(nameOf(field.type)));
}

}  // namespace

ExternalRows::ExternalRows(const sql::ExternalTable& table) {
  fields_.reserve(table.columns.size());
  for (const auto& output : table.columns) {
    auto& declared = declared_[output.field.name] = {block_.hasField.size()};
    block_.hasField.push_back(false);
    if (!output.column.empty()) {
      declared.field = &fields_.emplace_back(ReadField{{},
                                                       &output,
                                                       valueTypeOf(output.field.type),
                                                       ColumnBuilder(ruleForExternal(output.field)),
                                                       output.field.name == kTimeColumn});
    }
  }
}

EventField* ExternalRows::field(std::string_view name) {
  const auto found = declared_.find(name);
  if (found == declared_.end()) {
    if (isFirstEvent_ && block_.otherFields.size() < kMaxOtherFields) {
      block_.otherFields.emplace_back(name);
    }
    return nullptr;
  }
  const auto [place, field] = found->second;
  block_.hasField[place] = true;
  if (field != nullptr) {
    field->values.clear();
    field->isNested = false;
    field->isList = false;
    field->isInEvent = true;
  }
  return field;
}

void ExternalRows::doubtEvent(std::string_view problem) {
  if (problem_.empty()) {
    problem_ = problem;
  }
}

void ExternalRows::endEvent(const EventPlace& place, std::string_view input) {
  for (auto& field : fields_) {
    if (field.isInEvent) {
      append(field);
    }
  }
  ++(problem_.empty() ? block_.report.processed : block_.report.processedWithError);
  if (!problem_.empty()) {
    quoteBadRow(block_.report, place, input, problem_);
  }
  forgetEvent();
  isFirstEvent_ = false;
  if (++rows_ * fields_.size() > kMaxExternalCells) {
    flush();
  }
}

void ExternalRows::append(ReadField& field) {
  field.builder.padTo(rows_);
  if (field.isTime && appendIsoTime(field)) {
    return;
  }
  if (field.isNested || !(isArray(field.type) ? appendArray(field) : field.builder.append(field.values))) {
    doubtEvent(fmt::format("Field [{}] holds {}, which is no {}", excerpt(field.output->field.name),
                           describeContents(field),
                           field.type == ValueType::State ? field.output->field.type.complexName
                                                          : std::string(typeName(field.type))));
  }
}

bool ExternalRows::appendIsoTime(ReadField& field) {
  static const TimestampSpec kIso{.field = {}, .format = TimestampSpec::Format::Iso};
  const bool hasDash =
      field.values.size() == 1 && field.values[0].text.find('-', 1) != std::string_view::npos;
  const auto time = hasDash ? readEventTime(field.values[0], kIso) : std::nullopt;
  return time &&
         field.builder.append(std::array{Scalar{Scalar::Kind::Number, std::to_string(toMillis(*time))}});
}

bool ExternalRows::appendArray(ReadField& field) {
  if (!field.isList &&
      (field.values.empty() || (field.values.size() == 1 && field.values[0].kind == Scalar::Kind::Null))) {
    return true;
  }
  const auto elements = elementsOf(field.values, elementTypeOf(field.type));
  if (!elements) {
    return false;
  }
  const auto bytes = encodeArray(*elements, elementTypeOf(field.type));
  return field.builder.append(std::array{Scalar{Scalar::Kind::Text, bytes}});
}

void ExternalRows::rejectEvent(const EventPlace& place, std::string_view input, std::string problem) {
  ++block_.report.unparseable;
  quoteBadRow(block_.report, place, input, problem, false);
  forgetEvent();
}

void ExternalRows::forgetEvent() {
  problem_.clear();
  for (auto& field : fields_) {
    field.isInEvent = false;
  }
}

void ExternalRows::flush() {
  if (rows_ == 0) {
    return;
  }
  auto& table = block_.tables.emplace_back(Table{std::exchange(rows_, 0)});
  for (auto& field : fields_) {
    field.builder.padTo(table.rows);
    auto column = field.builder.take();
    if (isArray(field.type)) {
      column = makeColumn({.type = field.type, .ids = column->readAll().ids}, column->dictionary());
    }
    table.columns.push_back({field.output->column, std::move(column)});
  }
}

ExternalBlock ExternalRows::finish() {
  flush();
  return std::move(block_);
}

}  // namespace henge
