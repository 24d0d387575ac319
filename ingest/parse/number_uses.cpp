#include "ingest/parse/number_uses.hpp"

#include "base/text.hpp"
#include "query/filter/conditions.hpp"

namespace henge {
namespace {

bool isCallOfAny(const Expr& expr, std::initializer_list<std::string_view> functions) {
  return std::ranges::any_of(functions, [&](auto function) { return expr.isCallOf(function); });
}

bool givesNumber(const Expr& expr) {
  if (expr.isCallOf("plus")) {
    return std::ranges::any_of(expr.arguments, givesNumber);
  }
  if (expr.isCallOf("cast")) {
    const auto* name = std::get_if<std::string>(&expr.arguments.back().value);
    const auto type = name == nullptr ? "" : lowerCase(*name);
    return type == "long" || type == "float" || type == "double";
  }
  return std::holds_alternative<std::int64_t>(expr.value) || std::holds_alternative<double>(expr.value) ||
         isCallOfAny(expr, {"minus", "times", "quotient", "modulo", "power", "negate", "abs", "ceil", "floor",
                            "div", "safe_divide", "pow", "sqrt", "exp", "log", "log10"});
}

bool takesNumbers(const Expr& call) {
  const auto& arguments = call.arguments;
  if (call.isCallOf("within")) {
    return givesNumber(arguments[1]) || givesNumber(arguments[3]) ||
           arguments.back().value == Value(static_cast<std::int64_t>(Ordering::Numeric));
  }
  return isCallOfAny(call, {"eq", "ne", "lt", "le", "gt", "ge", "in"})
             ? std::ranges::any_of(arguments, givesNumber)
             : givesNumber(call);
}

struct FieldUses {
  ColumnNames asNumber{};
  ColumnNames asText{};

  void add(const Expr& expr, bool isNumber) {
    if (expr.kind == Expr::Kind::Column) {
      (isNumber ? asNumber : asText).insert(expr.name);
    }
    const bool ignoresSpelling = isCallOfAny(expr, {"by_type", "is_null", "isnull", "notnull"});
    const bool areNumbers = expr.isCallOf("nvl") ? isNumber : takesNumbers(expr);
    for (const auto& argument : expr.arguments) {
      if (!ignoresSpelling || argument.kind != Expr::Kind::Column) {
        add(argument, areNumbers);
      }
    }
  }
};

}  // namespace

ColumnNames fieldsReadAsNumbers(const Expr& expr) {
  FieldUses uses;
  uses.add(expr, false);
  std::erase_if(uses.asNumber, [&](const auto& name) { return uses.asText.contains(name); });
  return uses.asNumber;
}

}  // namespace henge
