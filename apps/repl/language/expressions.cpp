// Chains of operators are loops, so only brackets, which the scanner limits, make the stack grow.
#include "apps/repl/language/parser.hpp"
#include "apps/repl/language/value_size.hpp"
#include "base/text.hpp"

namespace henge::repl {
namespace {

using Test = bool (*)(const Json& left, const Json& right);

/// Else a list of one number would pass for being unlike any number.
bool areSame(const Json& left, const Json& right) {
  if (left.kind != right.kind && left.kind != Json::Kind::Null && right.kind != Json::Kind::Null) {
    const bool hasList = left.kind == Json::Kind::List || right.kind == Json::Kind::List;
    fail(ErrorKind::InvalidInput, "{} and {} are of different kinds, and cannot be compared{}", shown(left),
         shown(right), hasList ? "; [0] gives a list's first item" : "");
  }
  return areEqual(left, right);
}

/// Each before those that it begins with.
constexpr auto kComparisons = std::to_array<std::pair<std::string_view, Test>>({
    {"==", areSame},
    {"!=", [](const Json& left, const Json& right) { return !areSame(left, right); }},
    {"<=", [](const Json& left, const Json& right) { return compare(left, right) <= 0; }},
    {">=", [](const Json& left, const Json& right) { return compare(left, right) >= 0; }},
    {"<", [](const Json& left, const Json& right) { return compare(left, right) < 0; }},
    {">", [](const Json& left, const Json& right) { return compare(left, right) > 0; }},
    {"contains", contains},
});

Json addWithinLimits(const Json& left, const Json& right) {
  return withinLimits(add(left, right));
}

using Operation = std::pair<Json (*)(const Json&, const Json&), Evaluate>;

Evaluate chainOf(Evaluate first, std::vector<Operation> operations) {
  if (operations.empty()) {
    return first;
  }
  return [first = std::move(first), operations = std::move(operations)](const Context& context) {
    auto value = first(context);
    for (const auto& [apply, other] : operations) {
      value = apply(value, other(context));
    }
    return value;
  };
}

}  // namespace

Evaluate Parser::expression() {
  return logical("or", true, &Parser::conjunction);
}

Evaluate Parser::conjunction() {
  return logical("and", false, &Parser::negation);
}

Evaluate Parser::logical(std::string_view word, bool decisive, Evaluate (Parser::*side)()) {
  std::vector sides{(this->*side)()};
  while (in_.takeWord(word)) {
    sides.push_back((this->*side)());
  }
  if (sides.size() == 1) {
    return std::move(sides.front());
  }
  return [sides = std::move(sides), decisive](const Context& context) {
    const auto decides = [&](const Evaluate& one) { return truthOf(one(context)) == decisive; };
    return flagOf(std::ranges::any_of(sides, decides) == decisive);
  };
}

Evaluate Parser::negation() {
  if (!in_.takeWord("not")) {
    return comparison();
  }
  return [inner = comparison()](const Context& context) { return flagOf(!truthOf(inner(context))); };
}

Evaluate Parser::comparison() {
  auto left = sum();
  for (const auto& [symbol, test] : kComparisons) {
    if (in_.take(symbol)) {
      return [left = std::move(left), right = sum(), test = test](const Context& context) {
        const auto one = left(context);
        const auto other = right(context);
        context.session.lastComparison = fmt::format("it compared {} with {}", shown(one), shown(other));
        return flagOf(test(one, other));
      };
    }
  }
  if (in_.peek() == '=') {
    in_.reject("==");
  }
  return left;
}

Evaluate Parser::sum() {
  auto first = operand();
  std::vector<Operation> operations;
  for (in_.skipBlanks(); in_.peek() == '+' || in_.peek() == '-'; in_.skipBlanks()) {
    const auto apply = in_.advance(1) == "+" ? addWithinLimits : subtract;
    operations.emplace_back(apply, operand());
  }
  return chainOf(std::move(first), std::move(operations));
}

Evaluate Parser::operand() {
  return withPath(primary());
}

Evaluate Parser::withPath(Evaluate whole) {
  std::vector<Operation> steps;
  for (;;) {
    if (in_.peek() == '.' && in_.rest().size() > 1 && isNameLetter(in_.rest()[1])) {
      in_.advance(1);
      steps.emplace_back(memberOf, constant(textOf(in_.advance(in_.peekName().size()))));
    } else if (in_.peek() == '[' && in_.open('[')) {
      steps.emplace_back(memberOf, expression());
      in_.close(']');
    } else {
      return chainOf(std::move(whole), std::move(steps));
    }
  }
}

Evaluate Parser::primary() {
  const auto word = in_.peekName();
  if (word == "true" || word == "false" || word == "null") {
    return constant(Json::parse(in_.advance(word.size())));
  }
  const bool counts = in_.takeWord("count");
  if (in_.open('(')) {
    auto inner = commandOrExpression();
    in_.take(";");
    in_.close(')');
    return counts ? [inner](const Context& context) { return countOf(inner(context)); } : inner;
  }
  const char first = counts ? ' ' : in_.peek();
  if (first == '"' || first == '\'') {
    return constant(Json::ofText(in_.readQuoted()));
  }
  if (first == '-' || std::isdigit(static_cast<unsigned char>(first)) != 0) {
    return number();
  }
  if (first != '$' && first != '[' && first != '{') {
    in_.reject("a value", "a text goes in quotes, a command in parentheses, and a variable after $");
  }
  if (first == '$') {
    return variable();
  }
  return first == '[' ? list() : object();
}

Evaluate Parser::number() {
  const auto rest = in_.rest();
  const auto continues = [&](std::size_t at) {
    const bool isSign = rest[at] == '-' || rest[at] == '+';
    return isNameLetter(rest[at]) || rest[at] == '.' ||
           (isSign && (rest[at - 1] == 'e' || rest[at - 1] == 'E'));
  };
  std::size_t length = 1;
  while (length < rest.size() && continues(length)) {
    ++length;
  }
  auto value = attempt([&] { return Json::parse(rest.substr(0, length)); });
  if (!value.ok()) {
    in_.reject("a number");
  }
  in_.advance(length);
  return constant(std::move(value.value()));
}

Evaluate Parser::list() {
  in_.open('[');
  std::vector<Evaluate> items;
  for (in_.skipBlanks(); in_.peek() != ']'; in_.skipBlanks()) {
    items.push_back(expression());
    if (!in_.take(",")) {
      break;
    }
  }
  in_.close(']');
  return [items = std::move(items)](const Context& context) {
    auto values = listOf();
    ValueSize size;
    for (const auto& item : items) {
      size.add(values.items.emplace_back(item(context)), 1);
    }
    return values;
  };
}

Evaluate Parser::object() {
  in_.open('{');
  std::vector<std::pair<std::string, Evaluate>> members;
  for (in_.skipBlanks(); in_.peek() != '}'; in_.skipBlanks()) {
    const bool isQuoted = in_.peek() == '"' || in_.peek() == '\'';
    auto key = isQuoted ? in_.readQuoted() : std::string(in_.advance(in_.peekName().size()));
    if ((key.empty() && !isQuoted) || !in_.take(":")) {
      in_.reject("a key and a colon");
    }
    members.emplace_back(std::move(key), expression());
    if (!in_.take(",")) {
      break;
    }
  }
  in_.close('}');
  return [members = std::move(members)](const Context& context) {
    auto values = objectOf();
    ValueSize size;
    for (const auto& [key, member] : members) {
      values.keys.push_back(key);
      size.add(values.items.emplace_back(member(context)), 1);
    }
    return values;
  };
}

Evaluate Parser::variable() {
  in_.advance(1);
  const bool isBraced = in_.peek() == '{' && in_.open('{');
  if (!isNameLetter(in_.peek())) {
    in_.reject("a variable's name after $", "quotes keep the sign as it is");
  }
  const std::string name(in_.advance(in_.peekName().size()));
  if (isBraced) {
    in_.close('}');
  }
  if (!variables_.contains(name)) {
    failAsUnknown("variable", name, {variables_.begin(), variables_.end()}, "`let` sets one");
  }
  return [name](const Context& context) {
    const auto found = context.session.variables.find(name);
    if (found == context.session.variables.end()) {
      fail(ErrorKind::NotFound, "Variable [{}] has no value yet", name);
    }
    return found->second;
  };
}

}  // namespace henge::repl
