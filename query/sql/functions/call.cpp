#include "query/sql/functions/call.hpp"

#include "base/text.hpp"
#include "query/expression/functions.hpp"

namespace henge::sql::functions {

Type Call::commonType(std::size_t first) const {
  Type common;
  for (auto at = first; at < size(); ++at) {
    common = commonTypeOf(std::array{common, type(at)});
  }
  return common;
}

Expr Call::takeOr(std::size_t at, Value fallback) {
  return at < size() ? take(at) : Expr::literal(std::move(fallback));
}

Expr Call::takeAs(std::size_t at, const Type& wanted) {
  return castTo({take(at), type(at)}, wanted, settings).expr;
}

std::vector<Expr> Call::takeAll(std::size_t first) {
  std::vector<Expr> all;
  for (auto at = first; at < size(); ++at) {
    all.push_back(take(at));
  }
  return all;
}

std::int64_t Call::option(std::size_t at, const AggregatorOption& option) const {
  const auto given = constant(at);
  if (isNull(given)) {
    return option.fallback;
  }
  const auto value = std::get<std::int64_t>(given);
  if (const auto problem = problemWithOption(option, value)) {
    fail(ErrorKind::InvalidInput, "Argument {}, [{}], {}", at + 1, option.name, *problem);
  }
  return value;
}

void Call::setOption(AggregatorSpec& spec, std::string_view option, std::size_t at) const {
  for (const auto& known : functionOf(spec).options) {
    if (known.name == option && this->option(at, known) != known.fallback) {
      spec.options.emplace(option, constant(at));
    }
  }
}

Expr Call::resultOf(AggregatorSpec spec) const {
  if (filter) {
    spec.filter = spec.filter ? callOf("and", *filter, std::move(*spec.filter)) : *filter;
  }
  return Expr::column((*addAggregator)(std::move(spec)));
}

Expr Call::stateOf(AggregatorSpec spec) const {
  spec.keepsState = true;
  return Expr::column(stateColumnOf(resultOf(std::move(spec)).name));
}

std::string aggregatorFor(const Type& type, std::string_view suffix) {
  return lowerCase(typeName(valueTypeOf(type))).append(suffix);
}

Expr checked(Expr call) {
  // Columns stand for the other arguments, which have been checked, and for the first, so that nothing is
  // run.
  auto probe = Expr::call(call.name, {});
  for (const auto& argument : call.arguments) {
    const bool isSetting = argument.kind == Expr::Kind::Literal && !probe.arguments.empty();
    probe.arguments.push_back(isSetting ? argument : Expr::column(""));
  }
  if (const auto outcome = attempt([&] { checkExpr(probe); }); !outcome.ok()) {
    const std::string_view problem = outcome.error().what();
    const auto engineName = fmt::format("Function [{}]: ", call.name);
    fail(outcome.error().kind(), "{}",
         problem.substr(problem.starts_with(engineName) ? engineName.size() : 0));
  }
  return call;
}

}  // namespace henge::sql::functions
