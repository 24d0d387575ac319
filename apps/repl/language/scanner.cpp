#include "apps/repl/language/scanner.hpp"

#include "apps/repl/value.hpp"
#include "base/text.hpp"

namespace henge::repl {
namespace {

constexpr std::size_t kMaxNesting = 100;
/// What is copied from a web page often has them.
constexpr std::string_view kNoBreakSpace = "\u00A0";

}  // namespace

void Scanner::skipBlanks() {
  for (;;) {
    if (peek() == ' ' || peek() == '\t' || (peek() == '\n' && isNested())) {
      ++at_;
    } else if (rest() == "\\\n") {
      throw Unfinished("the line that its backslash asks for");
    } else if (rest().starts_with("\\\n") || rest().starts_with(kNoBreakSpace)) {
      at_ += 2;
    } else if (peek() == '#') {
      advance(rest().find('\n'));
    } else {
      break;
    }
  }
  if (rest().empty() && isNested()) {
    throw Unfinished("a closing bracket");
  }
}

bool Scanner::skipToStatement() {
  for (skipBlanks(); peek() == '\n' || peek() == ';' || rest().starts_with("--"); skipBlanks()) {
    advance(peek() == '-' ? rest().find('\n') : 1);
  }
  return !rest().empty();
}

bool Scanner::endsStatement() {
  skipBlanks();
  return rest().empty() || peek() == '\n' || peek() == ';' || (peek() == ')' && isNested());
}

bool Scanner::take(std::string_view symbol) {
  skipBlanks();
  return rest().starts_with(symbol) && !advance(symbol.size()).empty();
}

bool Scanner::takeWord(std::string_view word) {
  return peekName() == word && take(word);
}

std::string_view Scanner::peekName() {
  skipBlanks();
  return rest().substr(0, std::ranges::find_if_not(rest(), isNameLetter) - rest().begin());
}

bool Scanner::open(char bracket) {
  if (!take({&bracket, 1})) {
    return false;
  }
  if (++depth_ > kMaxNesting) {
    fail(ErrorKind::InvalidInput, "Brackets nest deeper than the limit of {}", kMaxNesting);
  }
  return true;
}

void Scanner::close(char bracket) {
  if (!take({&bracket, 1})) {
    reject(fmt::format("a closing {}", bracket));
  }
  --depth_;
}

std::string Scanner::readQuoted() {
  if (peek() == '\'') {
    std::string text;
    while (peek() == '\'') {
      text += readThrough("'", 1).substr(1);
    }
    text.pop_back();
    return text;
  }
  const auto start = at_;
  for (++at_; peek() != '"'; advance(peek() == '\\' ? 2 : 1)) {
    if (peek() == '\n' || rest().empty()) {
      at_ = start;
      fail(ErrorKind::InvalidInput, "A text in double quotes must end on its line");
    }
  }
  ++at_;
  auto text = attempt([&] { return Json::parse(since(start)).text; });
  if (!text.ok()) {
    fail(ErrorKind::InvalidInput, "{} has an escape that JSON lacks; single quotes keep a backslash as it is",
         excerpt(since(start)));
  }
  return text.value();
}

std::string_view Scanner::readThrough(std::string_view end, std::size_t skipped) {
  const auto found = rest().find(end, skipped);
  if (found == std::string_view::npos) {
    throw Unfinished(fmt::format("a closing {}", end));
  }
  return advance(found + end.size());
}

void Scanner::reject(std::string_view expected, std::string_view advice) const {
  const auto found = excerpt(rest().substr(0, rest().find('\n')), 40);
  fail(ErrorKind::InvalidInput, "Expected {}, not {}{}{}", expected,
       found.empty() ? "the end of the line" : "[" + found + "]", advice.empty() ? "" : "; ", advice);
}

}  // namespace henge::repl
