// One call, as its function sees it: with arguments that fit the function's signature and are converted to
// it.
#pragma once

#include "query/aggregators/registry.hpp"
#include "query/sql/functions/building.hpp"

namespace henge::sql::functions {

struct Call : AggregateCall {
  const Settings& settings;
  /// Null for a scalar function.
  const AddAggregator* addAggregator = nullptr;
  /// False if a constant that the function cannot do without is null.
  bool hasConstants = true;

  [[nodiscard]] std::size_t size() const { return arguments.size(); }
  [[nodiscard]] const Type& type(std::size_t at) const { return arguments.at(at).type; }
  /// Of the arguments from `first` on.
  [[nodiscard]] Type commonType(std::size_t first = 0) const;

  // These move the expression out, and leave its type.
  Expr take(std::size_t at) { return std::move(arguments.at(at).expr); }
  /// `fallback` stands for an argument that is left out.
  Expr takeOr(std::size_t at, Value fallback);
  Expr takeAs(std::size_t at, const Type& wanted);
  std::vector<Expr> takeAll(std::size_t first = 0);

  // For arguments that the signature calls constant.
  /// Null if it is left out.
  [[nodiscard]] Value constant(std::size_t at) const {
    return at < size() ? arguments[at].expr.value : Value();
  }
  [[nodiscard]] const std::string& text(std::size_t at) const {
    return std::get<std::string>(arguments.at(at).expr.value);
  }
  /// The option's fallback if it is null or left out.
  [[nodiscard]] std::int64_t option(std::size_t at, const AggregatorOption& option) const;

  /// Sets the spec's option of that name to the argument, if there is one.
  void setOption(AggregatorSpec& spec, std::string_view option, std::size_t at) const;

  // These add an aggregator over the rows that pass the call's filter.
  [[nodiscard]] Expr resultOf(AggregatorSpec spec) const;
  [[nodiscard]] Expr stateOf(AggregatorSpec spec) const;
};

inline AggregatorSpec aggregatorOf(std::string_view function, std::optional<Expr> input) {
  return {.name = {}, .function = std::string(function), .input = std::move(input)};
}

/// Such as longMin or stringFirst.
std::string aggregatorFor(const Type& type, std::string_view suffix);

/// Throws for what is wrong with the call's own constants, such as a pattern, so that the error has a place.
Expr checked(Expr call);

}  // namespace henge::sql::functions
