#include "query/expression/functions.hpp"

#include <cmath>
#include <map>

#include "query/expression/cast.hpp"

namespace henge {
namespace {

/// Folds its operands from the left, in a loop: a chain of pairs would overflow the stack. Null if any is.
template <class Operation>
class Arithmetic final : public Column {
 public:
  explicit Arithmetic(std::vector<ColumnPtr> operands)
      : Column({ValueType::Double, anyIs(operands, &ColumnShape::nullable)}, operands[0]->rows()),
        operands_(std::move(operands)) {
    if (anyIs(operands_, &ColumnShape::multiValue)) {
      fail(ErrorKind::InvalidInput, "Arithmetic cannot take a multi-value column");
    }
  }

  [[nodiscard]] Vector read(const Selection& selection) const override {
    auto values = operands_[0]->read(selection);
    for (const auto& operand : std::span(operands_).subspan(1)) {
      const auto next = operand->read(selection);
      std::ranges::transform(values.doubles, next.doubles, values.doubles.begin(), Operation());
      if (!next.nulls.empty()) {
        values.nulls.resize(next.nulls.size(), 0);
        std::ranges::transform(values.nulls, next.nulls, values.nulls.begin(), std::bit_or<std::uint8_t>());
      }
    }
    return values;
  }

 private:
  static bool anyIs(const std::vector<ColumnPtr>& columns, bool ColumnShape::* trait) {
    return std::ranges::any_of(columns, [&](const auto& column) { return column->shape().*trait; });
  }

  std::vector<ColumnPtr> operands_;
};

struct DivideOrZero {
  double operator()(double dividend, double divisor) const { return divisor == 0 ? 0 : dividend / divisor; }
};

struct Power {
  double operator()(double base, double exponent) const { return std::pow(base, exponent); }
};

template <class Operation>
ColumnPtr bindArithmetic(std::span<const ColumnPtr> operands) {
  std::vector<ColumnPtr> doubles;
  doubles.reserve(operands.size());
  for (const auto& operand : operands) {
    doubles.push_back(castColumn(operand, ValueType::Double));
  }
  return std::make_shared<const Arithmetic<Operation>>(std::move(doubles));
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
