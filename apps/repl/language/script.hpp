// Turns text into statements that can be run. docs/repl.md has the language.
#pragma once

#include "apps/repl/session.hpp"

namespace henge::repl {

struct Statement {
  std::size_t line = 0;
  Evaluate run;
  Drawing drawing = drawValue;
  /// Else null stands for no value.
  bool printsNull = false;
};

class LineError : public Error {
 public:
  LineError(const Error& error, std::size_t line) : Error(error), line_(line) {}

  [[nodiscard]] std::size_t line() const { return line_; }

 private:
  std::size_t line_;
};

/// The longest text that is read at once.
inline constexpr std::size_t kMaxScriptBytes = 4 * kMiB;

struct ScriptText {
  /// Of whole lines.
  std::string_view lines;
  std::size_t firstLine = 1;
  /// Whether more may follow.
  bool isOpen = false;
};

/// Null if the text is open, and its last statement is not whole. Knows the session's variables, and those
/// that the text sets. Throws LineError.
std::optional<std::vector<Statement>> parseScript(const ScriptText& text, const Session& session);

/// Whether a statement that begins with the word is SQL.
bool beginsSql(std::string_view word);
/// Between such quotes, with those within it doubled.
std::string sqlQuoted(const std::string& text, const std::string& quote);

}  // namespace henge::repl
