// Says in one line what is wrong with a command line.
#pragma once

#include <CLI/CLI.hpp>

#include "apps/client/suggestion.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace henge {

inline std::vector<std::string> longFlagsOf(const CLI::App& command) {
  std::vector<std::string> names;
  for (const auto* option : command.get_options()) {
    names.insert(names.end(), option->get_lnames().begin(), option->get_lnames().end());
  }
  return names;
}

inline std::vector<std::string> commandsOf(const CLI::App& app) {
  std::vector<std::string> names;
  for (const auto* command : app.get_subcommands({})) {
    names.push_back(command->get_name());
  }
  return names;
}

/// What follows an = may be a secret, and so may what comes before the @ of a URL.
inline std::string withoutSecrets(const std::string& word) {
  const auto at = word.starts_with('-') ? std::string::npos : word.rfind('@');
  const auto rest = at == std::string::npos ? word : "..." + word.substr(at);
  return excerpt(rest.substr(0, rest.find('=')));
}

/// An unknown word comes before any other fault, since it is often the cause of that.
inline std::string usageError(const CLI::App& app, const CLI::ParseError& error) {
  const bool hasCommand = !app.get_subcommands().empty();
  const auto& command = hasCommand ? *app.get_subcommands().front() : app;
  const auto help = fmt::format("see `henge {}--help`", hasCommand ? command.get_name() + " " : "");
  auto unknown = app.remaining(true);
  std::erase(unknown, "--");
  if (unknown.empty()) {
    return fmt::format("{}; {}", error.what(), help);
  }
  const auto word = withoutSecrets(unknown.front());
  if (word.starts_with('-')) {
    const auto name = word.substr(std::min(word.size(), word.find_first_not_of('-')));
    const auto nearest = client::nearestOf(name, longFlagsOf(command));
    if (nearest && word == "--" + *nearest) {
      return fmt::format("Write {} after the command", word);
    }
    return fmt::format("There is no flag [{}]; {}", word,
                       nearest ? "did you mean --" + *nearest + "?" : help);
  }
  if (!hasCommand) {
    const auto nearest = client::nearestOf(word, commandsOf(app));
    return fmt::format("There is no command [{}]; {}", word,
                       nearest ? "did you mean " + *nearest + "?" : help);
  }
  return fmt::format("[{}] is one argument too many; put text with spaces in quotes, or {}", word, help);
}

}  // namespace henge
