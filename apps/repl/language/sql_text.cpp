// Finds where a statement of SQL ends, and puts variables into it so that they stay values.
#include <boost/algorithm/string/replace.hpp>

#include "apps/repl/language/parser.hpp"
#include "base/text.hpp"

namespace henge::repl {
namespace {

/// A list gives its items, for IN.
std::string sqlLiteralOf(const Json& value) {
  if (value.kind == Json::Kind::List && !value.items.empty()) {
    std::string items;
    for (const auto& item : value.items) {
      items.append(items.empty() ? "" : ",").append(sqlLiteralOf(item));
    }
    return items;
  }
  if (value.kind == Json::Kind::List || value.kind == Json::Kind::Object) {
    fail(ErrorKind::InvalidInput, "{} is no value of SQL", shown(value));
  }
  // The spaces keep a minus from beginning a comment, and a quote from continuing another text.
  return " " + (value.kind == Json::Kind::Text ? sqlQuoted(value.text, "'") : value.plain()) + " ";
}

/// What is passed over whole: a text, a quoted name or a comment. Empty if none begins here.
std::string_view readSqlToken(Scanner& in) {
  const auto rest = in.rest();
  if (in.peek() == '\'' || in.peek() == '"') {
    return in.readThrough(rest.substr(0, 1), 1);
  }
  if (rest.starts_with("/*")) {
    return in.readThrough("*/", 2);
  }
  if (rest.starts_with("--")) {
    return in.advance(rest.find('\n'));
  }
  // A dollar sign within a name, as in EXPR$0, begins no variable.
  const auto isInName = [](char letter) { return isNameLetter(letter) || letter == '$'; };
  return in.advance(isNameLetter(in.peek()) ? std::ranges::find_if_not(rest, isInName) - rest.begin() : 0);
}

/// A SET belongs to the statement after its semicolon.
bool isSetting(std::string_view piece, char next) {
  const auto text = trim(piece);
  return next == ';' && text.size() > 3 && lowerCase(text.substr(0, 3)) == "set" && !isNameLetter(text[3]);
}

/// SQL would take it for an alias, and the command would never run.
bool hasLineOfCommand(std::string_view text) {
  for (auto end = text.find('\n'); end != std::string_view::npos; end = text.find('\n', end + 1)) {
    const auto line = trim(text.substr(end + 1));
    if (findCommand(line.substr(0, line.find_first_of(" \t\n"))) != nullptr) {
      return true;
    }
  }
  return false;
}

bool isQuotedVariable(std::string_view text, const std::set<std::string>& variables) {
  return text.starts_with("\"$") && variables.contains(std::string(text.substr(2, text.find('"', 2) - 2)));
}

}  // namespace

std::string sqlQuoted(const std::string& text, const std::string& quote) {
  return quote + boost::replace_all_copy(text, quote, quote + quote) + quote;
}

Evaluate Parser::sqlText(bool endsWithLine) {
  std::vector<Evaluate> parts;
  std::string plain;
  const auto addPart = [&](Evaluate part) {
    parts.push_back(constant(Json::ofText(std::exchange(plain, {}))));
    parts.push_back(std::move(part));
  };
  const auto ends = [&](std::size_t depth) {
    const char next = in_.peek();
    return next == ';' || (depth == 0 && (in_.isNested() ? next == ')' : endsWithLine && next == '\n'));
  };
  const auto start = in_.offset();
  for (std::size_t depth = 0, lastBegun = start;
       !ends(depth) || isSetting(in_.since(lastBegun), in_.peek());) {
    if (in_.rest().empty() && !isOpen_ && !in_.isNested() && !hasLineOfCommand(in_.since(start))) {
      break;
    }
    lastBegun = in_.peek() == ';' ? in_.offset() + 1 : lastBegun;
    if (in_.rest().empty()) {
      throw Unfinished(in_.isNested() ? "a closing bracket" : "a semicolon after its SQL");
    }
    if (isQuotedVariable(in_.rest(), variables_)) {
      in_.advance(1);
      addPart([name = variable()](const Context& context) {
        return Json::ofText(sqlQuoted(name(context).plain(), "\""));
      });
      in_.advance(1);
    } else if (in_.peek() == '$') {
      addPart([value = withPath(variable())](const Context& context) {
        return Json::ofText(sqlLiteralOf(value(context)));
      });
    } else if (in_.peek() == '#') {
      in_.advance(in_.rest().find('\n'));
    } else if (in_.rest().starts_with("\\\n")) {
      plain += in_.advance(2).back();
    } else if (const auto token = readSqlToken(in_); !token.empty()) {
      plain += token;
    } else {
      plain += in_.advance(1);
      depth += plain.back() == '(' ? 1 : 0;
      depth -= plain.back() == ')' && depth > 0 ? 1 : 0;
    }
  }
  addPart(constant(Json::ofText("")));
  return [parts = std::move(parts)](const Context& context) {
    std::string text;
    for (const auto& part : parts) {
      text += part(context).text;
    }
    return Json::ofText(std::move(text));
  };
}

}  // namespace henge::repl
