// Reads lines from a terminal, with editing, history and completion, through libedit.
#pragma once

#include "apps/repl/terminal/completion.hpp"

namespace henge::repl {

class LineEditor {
 public:
  /// Gets the line up to the cursor.
  using Completer = std::function<Completion(std::string_view typed)>;

  /// Needs a UTF-8 locale. An empty `historyFile` keeps history in memory only.
  LineEditor(std::string historyFile, Completer completer);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  /// With its line feed. Null at the end of input. Throws Cancelled.
  std::optional<std::string> read(std::string prompt, std::stop_token cancellation);

  /// What begins with a space or may hold a secret is not written to the file.
  void remember(std::string_view statement);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace henge::repl
