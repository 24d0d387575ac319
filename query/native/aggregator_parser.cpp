#include "query/native/aggregator_parser.hpp"

#include "query/aggregators/families.hpp"
#include "query/expression/parser.hpp"
#include "query/filter/conditions.hpp"
#include "query/native/dimension_parser.hpp"
#include "query/native/filter_parser.hpp"
#include "segment/table.hpp"

namespace henge::native {
namespace {

std::string_view readAggregatorType(const JsonField& field) {
  static const auto kTypes = [] {
    Choices<std::string_view> types{{"filtered", "filtered"}};
    for (const auto& [name, function] : aggregatorFunctions()) {
      types.emplace_back(name, name);
    }
    types.insert(types.end(), {{"min", "doubleMin"},
                               {"max", "doubleMax"},
                               {"HLLSketch", "HLLSketchMerge"},
                               {"stringFirstFold", "stringFirst"},
                               {"stringLastFold", "stringLast"},
                               {"quantilesDoublesSketchMerge", "quantilesDoublesSketch"}});
    return types;
  }();
  return field["type"].choose(kTypes);
}

AggregatorSpec readFilteredAggregator(const JsonField& field) {
  const auto inner = field["aggregator"].required();
  auto spec = readAggregator(inner);
  auto filter = readFilter(field["filter"]);
  spec.filter = spec.filter ? conditions::allOf({std::move(filter), *spec.filter}) : std::move(filter);
  spec.name = field["name"].textOr(spec.name);
  return spec;
}

Expr readCardinalityFields(const JsonField& field) {
  const bool isOld = field["fieldNames"].present();
  if (isOld && field["fields"].present()) {
    field["fieldNames"].reject("cannot be given together with [fields]");
  }
  const auto fields = field[isOld ? "fieldNames" : "fields"];
  auto list = Expr::call(kFieldList, {});
  for (const auto& dimension : fields.items()) {
    list.arguments.push_back(readDimension(dimension).expr);
  }
  if (list.arguments.empty()) {
    fields.reject("must list at least one dimension");
  }
  return list;
}

Expr readAggregatorInput(const JsonField& field, const AggregatorSpec& spec) {
  if (spec.function == "cardinality") {
    return readCardinalityFields(field);
  }
  if (!field["expression"].present()) {
    return Expr::column(field["fieldName"].text());
  }
  if (field["fieldName"].present()) {
    field["expression"].reject("cannot be given together with [fieldName]");
  }
  return field["expression"].parsed(parseExpression);
}

std::int64_t readChoice(const JsonField& field, std::span<const std::string_view> names) {
  Choices<std::int64_t> choices;
  for (const auto name : names) {
    choices.emplace_back(name, std::ssize(choices));
  }
  return field.choose(choices);
}

bool namesALookup(const Expr& expr) {
  return (expr.kind == Expr::Kind::Lookup && !expr.name.empty()) ||
         std::ranges::any_of(expr.arguments, namesALookup);
}

}  // namespace

std::int64_t readOption(const JsonField& owner, const AggregatorOption& option) {
  const auto field = owner[option.name];
  if (!field.present()) {
    return option.fallback;
  }
  if (option.kind == AggregatorOption::Kind::Flag) {
    return field.flagOr(false) ? 1 : 0;
  }
  if (option.kind == AggregatorOption::Kind::Choice) {
    return readChoice(field, option.choices);
  }
  const auto value = field.integer(option.least);
  if (const auto problem = problemWithOption(option, value)) {
    field.reject(*problem);
  }
  return value;
}

AggregatorSpec readAggregator(const JsonField& field) {
  const auto type = readAggregatorType(field);
  if (type == "filtered") {
    return readFilteredAggregator(field);
  }
  AggregatorSpec spec{.name = field["name"].text(), .function = std::string(type)};
  const auto& function = functionOf(spec);
  if (function.inputType) {
    spec.input = readAggregatorInput(field, spec);
  }
  if (const auto time = field["timeColumn"].textOr(kTimeColumn);
      function.takesTimeColumn && time != kTimeColumn) {
    spec.time = Expr::column(time);
  }
  for (const auto& option : function.options) {
    if (const auto value = readOption(field, option); value != option.fallback) {
      spec.options.emplace(option.name, value);
    }
  }
  field["processAsArray"].refuseIfSet();
  return spec;
}

JsonField withinFilters(const JsonField& field) {
  return readAggregatorType(field) == "filtered" ? withinFilters(field["aggregator"]) : field;
}

AggregatorSpec readMetric(const JsonField& field) {
  auto metric = readAggregator(field);
  if (metric.function == "hyperUnique") {
    withinFilters(field)[kInputIsHyperUniqueOption.name].refuseIfSet();
  }
  if ((metric.input && namesALookup(*metric.input)) || (metric.filter && namesALookup(*metric.filter))) {
    field.reject("a metric cannot use a registered lookup");
  }
  return metric;
}

void writeCombiningAggregator(JsonWriter& out, const AggregatorSpec& metric) {
  const auto spec = combinerOf(metric);
  const auto& function = functionOf(spec);
  out.beginObject()
      .key("type")
      .text(spec.function)
      .key("name")
      .text(spec.name)
      .key("fieldName")
      .text(spec.name);
  if (function.takesTimeColumn) {
    out.key("timeColumn").text(metric.time ? metric.time->name : kTimeColumn);
  }
  for (const auto& option : function.options) {
    const auto value = optionOf(spec, option);
    if (option.kind == AggregatorOption::Kind::Flag) {
      out.key(option.name).flag(value != 0);
    } else if (option.kind == AggregatorOption::Kind::Choice) {
      out.key(option.name).text(option.choices[value]);
    } else if (value >= option.least) {
      out.key(option.name).integer(value);
    }
  }
  out.endObject();
}

}  // namespace henge::native
