// What the readers of the types of post-aggregator share.
#pragma once

#include "query/native/post_aggregator_parser.hpp"

namespace henge::native {

/// The state of a sketch, and Druid's name for its type.
struct SketchOperand {
  Expr state;
  std::string_view type;
};

struct PostAggregate {
  /// For a sketch, its estimate.
  Expr value;
  std::optional<SketchOperand> sketch{};
  /// What an answer shows in place of the value.
  std::optional<Expr> shown{};
};

using PostAggregatorTypes = Choices<PostAggregate (*)(const JsonField&, const PostAggregatorInputs&)>;

/// One of any type, which needs no name.
PostAggregate readOperand(const JsonField& field, const PostAggregatorInputs& inputs);

/// The items of a post-aggregator's `fields`, of which there must be at least `least`.
std::vector<JsonField> operandsOf(const JsonField& field, std::size_t least);

/// Null unless that output is a sketch.
std::optional<SketchOperand> sketchNamed(const std::string& name, const PostAggregatorInputs& inputs);

PostAggregatorTypes sketchPostAggregators();

}  // namespace henge::native
