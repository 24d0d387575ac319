#include "apps/repl/runner.hpp"

#include <iostream>

#include <boost/algorithm/string/replace.hpp>

#include "apps/client/exit_code.hpp"
#include "apps/repl/commands/command.hpp"
#include "apps/repl/terminal/line_editor.hpp"
#include "apps/repl/terminal/standard_input.hpp"
#include "base/text.hpp"

namespace henge::repl {
namespace {

constexpr int kPieceGapMillis = 50;

/// A return at the very end is left, since its line feed may be yet to come.
void unifyLineEnds(std::string& text) {
  boost::replace_all(text, "\r\n", "\n");
  std::replace(text.begin(), text.end() - (text.empty() ? 0 : 1), '\r', '\n');
}

std::string placed(const std::string& script, const LineError& error) {
  return fmt::format("{}, line {}: {}", script, error.line(), error.what());
}

}  // namespace

Script readScript(std::string name, std::string text, const Session& session) {
  unifyLineEnds(text.append(text.ends_with('\n') ? "" : "\n"));
  try {
    auto statements = parseScript({text}, session).value();
    return {std::move(name), std::move(statements)};
  } catch (const LineError& error) {
    throw Error(error.kind(), placed(name, error));
  }
}

void Runner::execute(const std::vector<Statement>& statements) {
  const Cluster cluster(node_, interruption_.token());
  for (auto statement = statements.begin(); statement != statements.end() && !session_.exitCode;
       ++statement) {
    try {
      cluster.throwIfCancelled();
      auto value = statement->run({session_, cluster});
      if (value.kind != Json::Kind::Null || statement->printsNull) {
        session_.print(value, statement->drawing);
        session_.variables[Session::kLastValue] = std::move(value);
      }
    } catch (...) {
      throw LineError(currentError(), statement->line);
    }
  }
}

int Runner::report(const std::string& script, const LineError& error) const {
  if (std::cout.fail() && errno == EPIPE) {
    return client::exitCodeOfSignal(SIGPIPE);
  }
  Session::note("henge: " + placed(script, error));
  return interruption_.signal() != 0 ? client::exitCodeOfSignal(interruption_.signal())
                                     : client::exitCodeOf(error);
}

int Runner::run(const Script& script) {
  try {
    execute(script.statements);
    return session_.exitCode.value_or(0);
  } catch (const LineError& error) {
    return report(script.name, error);
  }
}

int Runner::runPipe() {
  std::string pending;
  std::string piece(64 * kKiB, '\0');
  bool isUnfinished = false;
  try {
    for (std::size_t line = 1, count = 1; count > 0 && !session_.exitCode;) {
      auto read = attempt([&] { return readInput(piece, interruption_.token()); });
      if (!read.ok()) {
        throw LineError(read.error(), line);
      }
      count = read.value();
      pending.append(piece, 0, count).append(count == 0 ? "\n" : "");
      // A long statement is not parsed again for each piece of it.
      if (isUnfinished && count > 0 && pending.size() <= kMaxScriptBytes && hasInputWithin(kPieceGapMillis)) {
        continue;
      }
      unifyLineEnds(pending);
      const auto end = pending.size() > kMaxScriptBytes ? pending.size() : pending.rfind('\n') + 1;
      const auto lines = std::string_view(pending).substr(0, end);
      const auto statements = parseScript({withoutByteOrderMark(lines), line, count > 0}, session_);
      isUnfinished = !statements;
      if (statements) {
        execute(*statements);
        line += std::ranges::count(lines, '\n');
        pending.erase(0, end);
      }
    }
    return session_.exitCode.value_or(0);
  } catch (const LineError& error) {
    return report("standard input", error);
  }
}

int Runner::runTerminal(const std::string& historyFile) {
  std::string pending;
  LineEditor editor(historyFile, [&](std::string_view typed) {
    const Cluster cluster(node_, interruption_.token());
    return complete(pending + std::string(typed), {session_, cluster});
  });
  while (!session_.exitCode && (interruption_.signal() == 0 || interruption_.signal() == SIGINT)) {
    interruption_.rearm();
    auto line =
        attempt([&] { return editor.read(pending.empty() ? "henge> " : "  ...> ", interruption_.token()); });
    if (!line.ok() || !line.value()) {
      std::cerr << '\n';
      session_.exitCode = line.ok() && pending.empty() ? std::optional(0) : std::nullopt;
      pending.clear();
      continue;
    }
    if (const auto word = trim(*line.value()); !pending.empty() && findCommand(word) != nullptr) {
      Session::note("The statement goes on up to a semicolon or a closing bracket; Ctrl-C drops it.");
    }
    pending += *line.value();
    auto statements = attempt([&] { return parseScript({pending, 1, true}, session_); });
    if (statements.ok() && !statements.value()) {
      continue;
    }
    editor.remember(std::exchange(pending, {}));
    if (const auto ran = attempt([&] { execute(*statements.value()); }); !ran.ok()) {
      const bool isCancelled = ran.error().kind() == ErrorKind::Cancelled && interruption_.signal() != 0;
      std::cerr << (isCancelled ? "" : "Error: ");
      Session::note(ran.error().what());
    }
  }
  return session_.exitCode.value_or(client::exitCodeOfSignal(interruption_.signal()));
}

}  // namespace henge::repl
