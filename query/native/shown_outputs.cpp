#include "query/native/shown_outputs.hpp"

#include "query/aggregators/families.hpp"
#include "query/native/aggregator_parser.hpp"
#include "query/native/post_aggregator_types.hpp"

namespace henge::native {
namespace {

std::optional<Expr> readShownAggregator(const JsonField& field, const AggregatorSpec& spec, bool finalizes) {
  auto state = Expr::column(stateColumnOf(spec.name));
  if (isDataSketch(storedTypeName(spec)) &&
      !(finalizes && withinFilters(field)["shouldFinalize"].flagOr(true))) {
    return state;
  }
  if (const auto deviations = optionOf(spec, kThetaBoundsOption); deviations != 0) {
    return Expr::call("theta_sketch_estimate_with_error_bounds",
                      {std::move(state), Expr::literal(deviations)});
  }
  return std::nullopt;
}

std::optional<Expr> readShownPostAggregator(const JsonField& field, const PostAggregatorInputs& inputs,
                                            const std::vector<NamedExpr>& earlier) {
  auto [value, sketch, shown] = readOperand(field, inputs);
  if (sketch && isDataSketch(sketch->type)) {
    return Expr::column(stateColumnOf(field["name"].text()));
  }
  const auto accessed = std::ranges::find(earlier, value.name, &NamedExpr::name);
  return value.kind == Expr::Kind::Column && accessed != earlier.end() ? Expr::column(value.name) : shown;
}

}  // namespace

std::vector<NamedExpr> readShownOutputs(const JsonField& query, const PostAggregatorInputs& inputs,
                                        bool isSubquery) {
  const auto finalize = query["context"]["finalize"];
  std::vector<NamedExpr> outputs;
  auto spec = inputs.aggregators.begin();
  for (const auto& field : query["aggregations"].items()) {
    if (lowerCase(field["type"].text()) == "grouping") {
      continue;
    }
    if (const auto type = storedTypeName(*spec);
        !finalize.flagOr(true) && !isSubquery && !type.empty() && !isDataSketch(type)) {
      finalize.reject(fmt::format("cannot be false with aggregator [{}], whose state is not Druid's",
                                  excerpt(spec->name)));
    }
    if (auto shown = readShownAggregator(field, *spec, finalize.flagOr(true))) {
      outputs.push_back({spec->name, std::move(*shown)});
    }
    ++spec;
  }
  for (const auto& field : query["postAggregations"].items()) {
    if (auto shown = readShownPostAggregator(field, inputs, outputs)) {
      outputs.push_back({field["name"].text(), std::move(*shown)});
    }
  }
  return outputs;
}

}  // namespace henge::native
