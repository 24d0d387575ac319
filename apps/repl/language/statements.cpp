#include "apps/repl/language/parser.hpp"
#include "apps/repl/language/value_size.hpp"
#include "base/text.hpp"

namespace henge::repl {
namespace {

constexpr Millis kDefaultWait = 30s;
constexpr Millis kWaitPause = 50ms;

[[noreturn]] void rejectCommand(std::string_view word) {
  constexpr auto kClauses = std::to_array<std::string_view>(
      {"from", "where", "group", "order", "having", "limit", "join", "and", "partitioned"});
  if (std::ranges::count(kClauses, lowerCase(word)) > 0) {
    fail(ErrorKind::InvalidInput,
         "There is no command [{}]. SQL of several lines begins without `sql`, and ends with a semicolon",
         word);
  }
  failAsUnknown("command", word, commandNames(), "`help` lists them");
}

/// Whether it holds, and else why not.
std::optional<std::string> objectionTo(const Json& condition, const Session& session) {
  if (truthOf(condition)) {
    return std::nullopt;
  }
  return session.lastComparison.empty() ? "" : "; " + session.lastComparison;
}

void waitFor(const Evaluate& condition, const Context& context, std::string& objection) {
  for (;; context.cluster.pause(kWaitPause)) {
    context.session.lastComparison.clear();
    auto value = attempt([&] { return condition(context); });
    if (value.ok()) {
      const auto found = objectionTo(value.value(), context.session);
      if (!found) {
        return;
      }
      objection = *found;
    } else if (value.error().kind() != ErrorKind::Cancelled) {
      objection = fmt::format("; {}", value.error().what());
    }
  }
}

}  // namespace

Statement Parser::statement() {
  const auto word = in_.peekName();
  if (beginsSql(word) || in_.rest().starts_with("/*")) {
    return {.run = [text = sqlText(false)](
                       const Context& context) { return runSql(context, text(context).text); },
            .drawing = drawRows};
  }
  if (word.empty() || std::isdigit(static_cast<unsigned char>(word.front())) != 0 || word == "count") {
    return {.run = expression(), .printsNull = true};
  }
  const auto* found = findCommand(word);
  if (found == nullptr) {
    rejectCommand(word);
  }
  in_.advance(word.size());
  static const std::map<std::string_view, Statement (Parser::*)()> kForms{{"let", &Parser::let},
                                                                          {"assert", &Parser::assertion},
                                                                          {"wait", &Parser::wait},
                                                                          {"fails", &Parser::failure}};
  if (const auto form = kForms.find(found->name); form != kForms.end()) {
    return (this->*form->second)();
  }
  if (found->name == "print") {
    return {.run = commandOrExpression(), .printsNull = true};
  }
  if (found->name != "sql") {
    return command(*found);
  }
  const bool isBelow = in_.take("\n");
  in_.skipBlanks();
  const bool isQuoted = in_.peek() == '"' || in_.peek() == '\'' || in_.peek() == '$';
  const auto text = isQuoted ? argument() : sqlText(!isBelow);
  return {.run = [text](const Context& context) { return runSql(context, text(context).plain()); },
          .drawing = drawRows};
}

Evaluate Parser::commandOrExpression() {
  const auto word = in_.peekName();
  const auto* found = findCommand(word);
  // These would let a statement nest without brackets, and so without a limit.
  if (found != nullptr && found->run == nullptr && found->name != "sql" && found->name != "fails") {
    in_.reject("a value or a command");
  }
  return beginsSql(word) || found != nullptr ? statement().run : expression();
}

Statement Parser::let() {
  in_.take("$");
  const std::string name(in_.peekName());
  if (name.empty() || !in_.take(name) || !in_.take("=")) {
    in_.reject("NAME = after let");
  }
  auto value = commandOrExpression();
  variables_.insert(name);
  return {.run = [name, value = std::move(value)](const Context& context) {
    context.session.variables.insert_or_assign(name, withinLimits(value(context)));
    return Json();
  }};
}

Statement Parser::assertion() {
  const auto start = in_.offset();
  const auto condition = expression();
  const auto spelled = constant(textOf(excerpt(trim(in_.since(start)))));
  const auto message = in_.take(",") ? expression() : spelled;
  return {.run = [condition, message](const Context& context) {
    context.session.lastComparison.clear();
    if (const auto objection = objectionTo(condition(context), context.session)) {
      fail(ErrorKind::Conflict, "Assertion failed: {}{}", message(context).plain(), *objection);
    }
    return Json();
  }};
}

Statement Parser::wait() {
  auto limit = kDefaultWait;
  if (in_.peekName() != "until") {
    limit = durationOf(in_.advance(in_.rest().find_first_of(" \t\n;")));
  }
  if (!in_.takeWord("until")) {
    in_.reject("until and a condition", "`sleep` only waits");
  }
  const auto start = in_.offset();
  const auto condition = expression();
  return {.run = [condition, limit, spelled = excerpt(trim(in_.since(start)))](const Context& context) {
    std::string objection;
    context.cluster.within(
        limit,
        [&] { return fmt::format("Waited {:g} s in vain until {}{}", limit / 1.0s, spelled, objection); },
        [&](const Cluster& cluster) { waitFor(condition, {context.session, cluster}, objection); });
    return Json();
  }};
}

Statement Parser::failure() {
  if (lowerCase(in_.peekName()) == "fails") {
    in_.reject("a command");
  }
  return {.run = [work = commandOrExpression()](const Context& context) {
    const auto outcome = attempt([&] { return work(context); });
    context.cluster.throwIfCancelled();
    if (outcome.ok()) {
      fail(ErrorKind::Conflict, "The command was to fail, and did not");
    }
    return textOf(outcome.error().what());
  }};
}

Statement Parser::command(const Command& command) {
  if (std::string_view(" \t\n;)").find(in_.peek()) == std::string_view::npos) {
    in_.reject(fmt::format("a space after {}", command.name));
  }
  const Usage usage(command.usage);
  std::vector<Evaluate> values;
  std::vector<std::pair<std::string, Evaluate>> options;
  while (!in_.endsStatement()) {
    const std::string name(in_.peekName());
    if (!name.empty() && in_.rest().substr(name.size()).starts_with('=') && usage.takesOption(name)) {
      in_.advance(name.size() + 1);
      options.emplace_back(name, argument());
    } else {
      values.push_back(argument());
    }
  }
  if (!usage.takes(values.size())) {
    fail(ErrorKind::InvalidInput, "Usage: {} {}", command.name, command.usage);
  }
  const auto run = [&command, values, options](const Context& context) {
    Arguments arguments{context.session, context.cluster};
    for (const auto& value : values) {
      arguments.values.push_back(value(context));
    }
    for (const auto& [name, value] : options) {
      arguments.options.member(name) = value(context);
    }
    return command.run(arguments);
  };
  return {.run = run, .drawing = command.drawing, .printsNull = command.name == "send"};
}

/// As in a shell, the parts of a word are joined. What a variable holds is never split.
Evaluate Parser::argument() {
  if (std::string_view("{[(").find(in_.peek()) != std::string_view::npos) {
    return operand();
  }
  const std::string_view ends = in_.isNested() ? " \t\n;)" : " \t\n;";
  std::vector<Evaluate> parts;
  while (!in_.rest().empty() && ends.find(in_.peek()) == std::string_view::npos &&
         !in_.rest().starts_with("\\\n")) {
    if (in_.peek() == '"' || in_.peek() == '\'') {
      parts.push_back(constant(Json::ofText(in_.readQuoted())));
    } else if (in_.peek() == '$') {
      parts.push_back(in_.rest().starts_with("${") ? variable() : withPath(variable()));
    } else {
      const auto plain = in_.advance(in_.rest().find_first_of(" \t\n;)\"'$\\", 1));
      parts.push_back(constant(Json::ofText(std::string(plain))));
    }
  }
  if (parts.size() == 1) {
    return parts.front();
  }
  return [parts](const Context& context) {
    std::string joined;
    for (const auto& part : parts) {
      joined += part(context).plain();
    }
    return Json::ofText(std::move(joined));
  };
}

}  // namespace henge::repl
