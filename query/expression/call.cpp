#include "query/expression/call.hpp"

#include "base/text.hpp"
#include "query/expression/binder.hpp"
#include "query/expression/coercion.hpp"
#include "query/expression/precompute.hpp"

namespace henge::expression {
namespace {

NodePtr withoutFloats(NodePtr node) {
  return node->type() == ValueType::Float ? castTo(std::move(node), ValueType::Double) : node;
}

}  // namespace

const Expr& Call::argument(std::size_t at) const {
  if (at >= size()) {
    reject(fmt::format("needs at least {}", counted(at + 1, "argument")));
  }
  return expr_->arguments[at];
}

NodePtr Call::scalar(std::size_t at) const {
  return withoutFloats(binder_->bindScalar(argument(at)));
}

std::vector<NodePtr> Call::scalars(std::size_t first) const {
  std::vector<NodePtr> nodes;
  for (auto at = first; at < size(); ++at) {
    nodes.push_back(scalar(at));
  }
  return nodes;
}

NodePtr Call::as(std::size_t at, ValueType type) const {
  auto node = isArray(type) ? whole(at) : scalar(at);
  if (type != ValueType::String || !isArray(node->type())) {
    return castTo(std::move(node), type);
  }
  return precompute(rowWise(type, {std::move(node)}, [](const Row& row) -> Value {
    return row.array(0).size() == 1 ? convert(row.array(0)[0], ValueType::String)
                                    : describe(row.value(0), row.type(0));
  }));
}

std::vector<NodePtr> Call::allAs(ValueType type) const {
  std::vector<NodePtr> nodes;
  nodes.reserve(size());
  for (std::size_t at = 0; at < size(); ++at) {
    nodes.push_back(as(at, type));
  }
  return nodes;
}

NodePtr Call::whole(std::size_t at) const {
  auto node = column(at);
  return node->shape().multiValue ? precompute(packValues(std::move(node))) : withoutFloats(std::move(node));
}

NodePtr Call::array(std::size_t at) const {
  const auto node = whole(at);
  return isArray(node->type()) ? node : castTo(node, arrayTypeOf(node->type()));
}

NodePtr Call::column(std::size_t at, std::optional<ValueType> type) const {
  return binder_->bindColumn(argument(at), type);
}

Value Call::constant(std::size_t at) const {
  if (at >= size()) {
    return {};
  }
  const auto node = scalar(at);
  if (node->constant() == nullptr || !columnsOf(argument(at)).empty()) {
    reject(fmt::format("argument {} must be a literal", at + 1));
  }
  return *node->constant();
}

std::optional<std::string> Call::constantText(std::size_t at) const {
  const auto text = convert(constant(at), ValueType::String);
  return isNull(text) ? std::nullopt : std::optional(std::get<std::string>(text));
}

Lambda Call::lambda(std::size_t at, std::vector<VariablePtr> variables) const {
  const auto& expr = argument(at);
  // A lambda may ignore all its inputs, as in map(() -> 1, list).
  if (expr.kind != Expr::Kind::Lambda ||
      (expr.arguments.size() != 1 && expr.arguments.size() != variables.size() + 1)) {
    reject(fmt::format("argument {} must be a lambda of {}", at + 1, counted(variables.size(), "variable")));
  }
  auto body = withoutFloats(binder_->bindBody(expr, variables));
  return {std::move(variables), std::move(body)};
}

LookupTable Call::lookup(std::size_t at) const {
  return binder_->isChecking() ? LookupTable(LookupTable::encode({})) : LookupTable::of(argument(at));
}

void Call::reject(std::string_view problem) const {
  fail(ErrorKind::InvalidInput, "Function [{}]: {}", name(), problem);
}

}  // namespace henge::expression
