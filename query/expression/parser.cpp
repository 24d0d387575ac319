#include "query/expression/parser.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "base/text.hpp"
#include "query/expression/functions.hpp"
#include "query/expression/limits.hpp"
#include "query/expression/preparation.hpp"
#include "query/expression/registry.hpp"
#include "query/expression/scanner.hpp"

namespace henge::expression {
namespace {

struct Infix {
  std::string_view symbol;
  std::string_view function;
  int precedence;
};

/// As in Druid, && binds no tighter than ||. A symbol comes before those that it starts with.
constexpr std::array<Infix, 14> kInfixes{{{"&&", "and", 1},
                                          {"||", "or", 1},
                                          {"==", "eq", 2},
                                          {"!=", "ne", 2},
                                          {"<=", "le", 2},
                                          {">=", "ge", 2},
                                          {"<", "lt", 2},
                                          {">", "gt", 2},
                                          {"+", "plus", 3},
                                          {"-", "minus", 3},
                                          {"*", "times", 4},
                                          {"/", "quotient", 4},
                                          {"%", "modulo", 4},
                                          {"^", "power", 5}}};
constexpr int kPrefixPrecedence = 6;

std::string describeArity(const Arity& arity) {
  if (arity.most == Arity::kAny) {
    return fmt::format("at least {}", arity.least);
  }
  return arity.least == arity.most ? std::to_string(arity.least)
                                   : fmt::format("{} to {}", arity.least, arity.most);
}

class Parser {
 public:
  explicit Parser(std::string_view source) : in_(source) {}

  Expr parseAll() {
    auto whole = parse(0);
    if (!in_.atEnd()) {
      in_.reject("expected an operator");
    }
    return std::move(whole.expr);
  }

 private:
  struct Term {
    Expr expr;
    std::size_t depth = 1;
  };

  void checkNesting(std::size_t depth) const {
    if (depth > kMaxDepth) {
      in_.reject(fmt::format("it is nested deeper than the limit of {} levels", kMaxDepth));
    }
  }

  void addArgument(Term& call, Term argument) {
    call.depth = std::max(call.depth, argument.depth + 1);
    checkNesting(call.depth);
    if (++terms_ > kMaxTerms) {
      in_.reject(fmt::format("it has more than the limit of {} terms", kMaxTerms));
    }
    Preparation::addTerms(1);
    call.expr.arguments.push_back(std::move(argument.expr));
  }

  Term callOf(std::string_view function, Term argument) {
    Term call{Expr::call(function, {})};
    addArgument(call, std::move(argument));
    return call;
  }

  /// Takes operators of that precedence or a higher one.
  Term parse(int precedence) {
    checkNesting(++nesting_);
    auto left = parseOperand();
    while (true) {
      const auto* infix = std::ranges::find_if(kInfixes, [&](auto each) { return in_.sees(each.symbol); });
      if (infix == kInfixes.end() || infix->precedence < precedence) {
        --nesting_;
        return left;
      }
      in_.take(infix->symbol);
      if (infix->precedence > 1 || !left.expr.isCallOf(infix->function)) {
        left = callOf(infix->function, std::move(left));
      }
      addArgument(left, parse(infix->precedence + (infix->symbol == "^" ? 0 : 1)));
    }
  }

  Term parseOperand() {
    if (auto literal = takeLiteral()) {
      return {Expr::literal(std::move(*literal))};
    }
    if (auto array = takeArray()) {
      return {std::move(*array)};
    }
    if (in_.take("-")) {
      return callOf("negate", parse(kPrefixPrecedence));
    }
    if (in_.take("!")) {
      return callOf("not", parse(kPrefixPrecedence));
    }
    if (in_.take("(")) {
      auto inner = parse(0);
      in_.expect(")");
      return inner;
    }
    const auto start = in_;
    const auto name = in_.takeName();
    if (!name) {
      in_.reject("expected a value");
    }
    if (in_.take("(")) {
      return parseCall(lowerCase(*name), start);
    }
    return {variables_.contains(*name) ? Expr::variable(*name) : Expr::column(*name)};
  }

  std::optional<Value> takeLiteral() {
    if (in_.takeWord("null")) {
      return Value();
    }
    if (auto text = in_.takeQuoted('\'')) {
      return std::move(*text);
    }
    const auto start = in_;
    const auto written = in_.takeNumber();
    if (!written) {
      return std::nullopt;
    }
    auto number = parseNumber(*written);
    const bool isWhole = written->find_first_not_of("-0123456789") == std::string::npos;
    if (isNull(number) || (isWhole && !std::holds_alternative<std::int64_t>(number))) {
      start.reject("the number is out of range");
    }
    return number;
  }

  std::optional<ValueType> takeElementType() {
    if (in_.sees("ARRAY<ARRAY<") || in_.sees("ARRAY<COMPLEX<")) {
      in_.reject("arrays of arrays and of complex values are not supported");
    }
    for (const auto type : {ValueType::Long, ValueType::Double, ValueType::String}) {
      if (const auto name = typeName(arrayTypeOf(type)); in_.take(name) || in_.take(name.substr(5))) {
        return type;
      }
    }
    return std::nullopt;
  }

  std::optional<Expr> takeArray() {
    const auto declared = takeElementType();
    if (!declared && !in_.sees("[")) {
      return std::nullopt;
    }
    in_.expect("[");
    std::vector<Value> elements;
    std::array<bool, std::variant_size_v<Value>> has{};
    while (!in_.take("]")) {
      if (!elements.empty()) {
        in_.expect(",");
      }
      auto element = takeLiteral();
      if (!element) {
        in_.reject("expected a literal; the function array takes any expressions");
      }
      has.at(element->index()) = true;
      elements.push_back(std::move(*element));
    }
    const auto [hasNull, hasLong, hasDouble, hasText] = has;
    if (!declared && hasText && (hasLong || hasDouble)) {
      in_.reject("the array mixes text and numbers");
    }
    const auto numbers = hasDouble ? ValueType::Double : ValueType::Long;
    const auto type = declared.value_or(hasLong || hasDouble ? numbers : ValueType::String);
    for (auto& element : elements) {
      element = convert(element, type);
    }
    return Expr::array(elements, type);
  }

  /// Takes the arrow too, or nothing if no lambda starts here.
  std::optional<std::vector<Expr>> takeLambdaVariables() {
    auto ahead = in_;
    std::vector<Expr> variables;
    const bool listed = ahead.take("(");
    while (const auto name = ahead.takeName()) {
      variables.push_back(Expr::variable(*name));
      if (!listed || !ahead.take(",")) {
        break;
      }
    }
    if ((listed ? !ahead.take(")") : variables.empty()) || !ahead.take("->")) {
      return std::nullopt;
    }
    in_ = ahead;
    return variables;
  }

  Term parseArgument() {
    const auto variables = takeLambdaVariables();
    if (!variables) {
      return parse(0);
    }
    Term lambda{{.kind = Expr::Kind::Lambda}};
    for (const auto& variable : *variables) {
      variables_.insert(variable.name);
      addArgument(lambda, {variable});
    }
    addArgument(lambda, parse(0));
    for (const auto& variable : *variables) {
      variables_.erase(variables_.find(variable.name));
    }
    return lambda;
  }

  Term parseCall(const std::string& name, const Scanner& start) {
    const auto* function = findFunction(name);
    if (function == nullptr || function->isInternal) {
      start.reject(name.find("json") != std::string::npos
                       ? fmt::format("JSON functions such as [{}] are not supported", excerpt(name))
                       : fmt::format("there is no function [{}]", excerpt(name)));
    }
    Term call{Expr::call(name, {})};
    auto& arguments = call.expr.arguments;
    while (!in_.take(")")) {
      if (!arguments.empty() && !in_.take(",")) {
        in_.reject("expected [,] or [)]");
      }
      addArgument(call, parseArgument());
    }
    if (arguments.size() < function->arity.least || arguments.size() > function->arity.most) {
      start.reject(fmt::format("the number of arguments of [{}] must be {}, not {}", name,
                               describeArity(function->arity), arguments.size()));
    }
    if (name == "lookup") {
      const auto* lookup = std::get_if<std::string>(&arguments[1].value);
      if (lookup == nullptr) {
        start.reject("the lookup's name must be a literal text");
      }
      arguments[1] = Expr::lookup(*lookup);
    } else if (name == "now") {
      // Here, so that every node and row sees one time, and no cached answer has an earlier one.
      call.expr = {.name = name};
      renewNow(call.expr);
    }
    return call;
  }

  Scanner in_;
  std::multiset<std::string> variables_;
  std::size_t nesting_ = 0;
  std::size_t terms_ = 0;
};

}  // namespace
}  // namespace henge::expression

namespace henge {

bool renewNow(Expr& expr) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  bool isCalled = false;
  forEachNode(expr, [&](Expr& node) {
    if (node.kind == Expr::Kind::Literal && node.name == "now") {
      node.value = std::int64_t{now / std::chrono::milliseconds(1)};
      isCalled = true;
    }
  });
  return isCalled;
}

Expr parseExpression(std::string_view source) {
  if (source.size() > expression::kMaxSourceBytes) {
    fail(ErrorKind::InvalidInput, "The expression is longer than the limit of {} MiB",
         expression::kMaxSourceBytes / kMiB);
  }
  auto expr = expression::Parser(source).parseAll();
  checkExpr(expr);
  return expr;
}

}  // namespace henge
