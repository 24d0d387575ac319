#include "apps/repl/language/script.hpp"

#include "apps/repl/language/parser.hpp"
#include "base/text.hpp"

namespace henge::repl {
namespace {

std::size_t lineAt(const ScriptText& text, std::size_t offset) {
  return text.firstLine + std::ranges::count(text.lines.substr(0, offset), '\n');
}

void checkIsText(const ScriptText& text) {
  if (text.lines.size() > kMaxScriptBytes) {
    throw LineError(
        {ErrorKind::InvalidInput,
         fmt::format("A script or statement may have {} MiB; put data in a file", kMaxScriptBytes / kMiB)},
        text.firstLine);
  }
  const auto valid = textOf(text.lines).text;
  const std::size_t firstInvalid = std::ranges::mismatch(text.lines, valid).in1 - text.lines.begin();
  if (const auto at = std::min(firstInvalid, text.lines.find('\0')); at < text.lines.size()) {
    throw LineError({ErrorKind::InvalidInput, "This is not UTF-8 text"}, lineAt(text, at));
  }
}

}  // namespace

std::optional<std::vector<Statement>> parseScript(const ScriptText& text, const Session& session) {
  checkIsText(text);
  std::set<std::string> variables;
  for (const auto& [name, value] : session.variables) {
    variables.insert(name);
  }
  Scanner in(text.lines);
  Parser parser(in, std::move(variables), text.isOpen);
  std::vector<Statement> statements;
  auto line = text.firstLine;
  try {
    for (std::size_t counted = 0; in.skipToStatement();) {
      line += std::ranges::count(in.since(std::exchange(counted, in.offset())), '\n');
      statements.push_back(parser.statement());
      statements.back().line = line;
      if (!in.endsStatement()) {
        in.reject("the end of the statement");
      }
    }
  } catch (const Unfinished& unfinished) {
    if (text.isOpen) {
      return std::nullopt;
    }
    throw LineError(unfinished, line);
  } catch (const Error& error) {
    throw LineError({ErrorKind::InvalidInput, error.what()}, lineAt(text, in.offset()));
  }
  return statements;
}

bool beginsSql(std::string_view word) {
  constexpr auto kWords =
      std::to_array<std::string_view>({"select", "with", "explain", "insert", "replace", "values", "set"});
  return std::ranges::count(kWords, lowerCase(word)) > 0;
}

}  // namespace henge::repl
