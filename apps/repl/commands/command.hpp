// The REPL's commands. Its usage line is all that the parser, help and completion know of one.
#pragma once

#include "apps/repl/session.hpp"

namespace henge::repl {

struct Arguments : Context {
  Arguments(Session& ofSession, const Cluster& ofCluster) : Context{ofSession, ofCluster} {}

  [[nodiscard]] bool has(std::size_t place) const { return place < values.size(); }
  /// Throws InvalidInput for a list, an object or null.
  [[nodiscard]] std::string text(std::size_t place) const;
  /// As text(), and empty if it is not given.
  [[nodiscard]] std::string textIfAny(std::size_t place) const { return has(place) ? text(place) : ""; }
  /// One of `choices`. Throws NotFound.
  [[nodiscard]] std::string choice(std::size_t place, const std::vector<std::string>& choices) const;
  /// The JSON that is given, or that of the file which is named.
  [[nodiscard]] std::string documentText(std::size_t place) const;
  [[nodiscard]] Json document(std::size_t place) const;

  [[nodiscard]] std::optional<std::string> option(const std::string& name) const;
  [[nodiscard]] Millis duration(const std::string& name, Millis fallback) const;

  std::vector<Json> values;
  Json options = objectOf();
};

struct Command {
  std::string_view name;
  /// Words in capitals stand for arguments. Brackets mark what may be left out, and dots what may repeat.
  std::string_view usage;
  std::string_view purpose;
  /// Null for a statement with a syntax of its own.
  Json (*run)(const Arguments&) = nullptr;
  Drawing drawing = drawValue;
  std::string_view example{};
};

class Usage {
 public:
  explicit Usage(std::string_view line);

  [[nodiscard]] bool takes(std::size_t count) const;
  [[nodiscard]] bool takesOption(const std::string& name) const;
  /// Such as "ACTOR" or "log|stop". Empty past the last.
  [[nodiscard]] std::string_view slotAt(std::size_t place) const;
  /// Each with its equals sign.
  [[nodiscard]] const std::vector<std::string>& options() const { return options_; }

 private:
  std::vector<std::string_view> slots_;
  std::size_t required_ = 0;
  bool repeatsLast_ = false;
  std::vector<std::string> options_;
};

struct CommandGroup {
  std::string_view heading;
  std::vector<Command> commands;
};

CommandGroup dataCommands();
CommandGroup ingestionCommands();
CommandGroup segmentCommands();
CommandGroup nodeCommands();
CommandGroup actorCommands();
CommandGroup eventCommands();
CommandGroup scriptCommands();

const std::vector<CommandGroup>& commandGroups();
std::vector<std::string> commandNames();
/// In any letter case. Null if there is none.
const Command* findCommand(std::string_view name);

/// As a shell would expand a leading "~/".
std::string withHomeFolder(const std::string& path);

/// How long a command that moves data waits, unless it is given timeout=.
inline constexpr Millis kMovePatience = 30min;

/// Gives the rows. An INSERT or a REPLACE is awaited, and gives one row of counts.
Json runSql(const Context& context, const std::string& statement);
/// Gives its counts. Cancelling stops the task.
Json awaitTask(const Context& context, const std::string& task);
/// With commands, messages and types.
Json giveHelp(const Arguments& arguments);

}  // namespace henge::repl
