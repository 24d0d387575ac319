#include "query/expression/functions.hpp"

#include <cmath>
#include <map>

#include "query/expression/cast.hpp"

namespace henge {
namespace {

/// Null if either operand is.
template <class Operation>
class Arithmetic final : public Column {
 public:
  Arithmetic(ColumnPtr left, ColumnPtr right)
      : Column({ValueType::Double, left->shape().nullable || right->shape().nullable}, left->rows()),
        left_(std::move(left)),
        right_(std::move(right)) {
    if (left_->shape().multiValue || right_->shape().multiValue) {
      fail(ErrorKind::InvalidInput, "Arithmetic cannot take a multi-value column");
    }
  }

  [[nodiscard]] Vector read(const Selection& selection) const override {
    auto values = left_->read(selection);
    const auto operands = right_->read(selection);
    std::ranges::transform(values.doubles, operands.doubles, values.doubles.begin(), Operation());
    if (!operands.nulls.empty()) {
      values.nulls.resize(operands.nulls.size(), 0);
      std::ranges::transform(values.nulls, operands.nulls, values.nulls.begin(), std::bit_or<std::uint8_t>());
    }
    return values;
  }

 private:
  ColumnPtr left_;
  ColumnPtr right_;
};

struct DivideOrZero {
  double operator()(double dividend, double divisor) const { return divisor == 0 ? 0 : dividend / divisor; }
};

struct Power {
  double operator()(double base, double exponent) const { return std::pow(base, exponent); }
};

/// Folds any number of operands from the left.
template <class Operation>
ColumnPtr bindArithmetic(std::span<const ColumnPtr> operands) {
  auto result = castColumn(operands[0], ValueType::Double);
  for (const auto& operand : operands.subspan(1)) {
    result = std::make_shared<const Arithmetic<Operation>>(result, castColumn(operand, ValueType::Double));
  }
  return result;
}

ColumnPtr bindFunction(const std::string& name, std::span<const ColumnPtr> arguments) {
  static const std::map<std::string_view, ColumnPtr (*)(std::span<const ColumnPtr>)> kFunctions{
      {"add", bindArithmetic<std::plus<>>},
      {"subtract", bindArithmetic<std::minus<>>},
      {"multiply", bindArithmetic<std::multiplies<>>},
      {"divide", bindArithmetic<std::divides<>>},
      {"divide_or_zero", bindArithmetic<DivideOrZero>},
      {"pow", bindArithmetic<Power>},
  };
  const auto found = kFunctions.find(name);
  if (found == kFunctions.end() || arguments.empty()) {
    fail(ErrorKind::InvalidInput, "There is no function [{}] of {} arguments", name, arguments.size());
  }
  return found->second(arguments);
}

ValueType literalType(const Value& value) {
  if (std::holds_alternative<std::int64_t>(value)) {
    return ValueType::Long;
  }
  return std::holds_alternative<double>(value) ? ValueType::Double : ValueType::String;
}

}  // namespace

ColumnPtr bindExpr(const Expr& expr, const Table& table) {
  if (expr.kind == Expr::Kind::Literal) {
    return constantColumn(expr.value, literalType(expr.value), table.rows);
  }
  if (expr.kind == Expr::Kind::Column) {
    auto column = table.find(expr.name);
    return column ? column : constantColumn({}, ValueType::String, table.rows);
  }
  std::vector<ColumnPtr> arguments;
  arguments.reserve(expr.arguments.size());
  for (const auto& argument : expr.arguments) {
    arguments.push_back(bindExpr(argument, table));
  }
  return bindFunction(expr.name, arguments);
}

}  // namespace henge
