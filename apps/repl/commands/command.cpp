#include "apps/repl/commands/command.hpp"

#include "apps/client/user_text.hpp"
#include "base/json_list.hpp"
#include "base/text.hpp"
#include "storage/remote/transfer.hpp"

namespace henge::repl {

std::string Arguments::text(std::size_t place) const {
  const auto& value = values.at(place);
  if (value.text.empty()) {
    fail(ErrorKind::InvalidInput, "Argument {} must be a word or a text, not {}", place + 1, shown(value));
  }
  return value.text;
}

std::string Arguments::choice(std::size_t place, const std::vector<std::string>& choices) const {
  auto word = lowerCase(text(place));
  if (std::ranges::count(choices, word) == 0) {
    failAsUnknown("choice", text(place), choices);
  }
  return word;
}

std::string Arguments::documentText(std::size_t place) const {
  auto given = values.at(place).plain();
  if (values[place].kind != Json::Kind::Text || trim(given).starts_with('{') ||
      trim(given).starts_with('[')) {
    return given;
  }
  // Standard input has the statements.
  return client::readUserText(given == "-" ? "./-" : withHomeFolder(given));
}

Json Arguments::document(std::size_t place) const {
  if (values.at(place).kind != Json::Kind::Text) {
    return values[place];
  }
  const auto json = documentText(place);
  // These two say where a fault is.
  const auto check = [&] { trim(json).starts_with('[') ? void(JsonList(json)) : void(JsonDocument(json)); };
  if (const auto checked = attempt(check); !checked.ok()) {
    fail(ErrorKind::InvalidInput, "In [{}]: {}", excerpt(values[place].text), checked.error().what());
  }
  return Json::parse(json);
}

std::optional<std::string> Arguments::option(const std::string& name) const {
  return std::ranges::count(options.keys, name) > 0 ? std::optional(options[name].plain()) : std::nullopt;
}

Millis Arguments::duration(const std::string& name, Millis fallback) const {
  const auto given = option(name);
  return given ? durationOf(*given) : fallback;
}

std::string withHomeFolder(const std::string& path) {
  return path.starts_with("~/") ? environmentValue("HOME").value_or("~") + path.substr(1) : path;
}

Usage::Usage(std::string_view line) {
  while (!line.empty()) {
    auto word = line.substr(0, line.find(' '));
    line.remove_prefix(std::min(line.size(), word.size() + 1));
    const bool isOptional = word.starts_with('[');
    const bool repeats = word.find("...") != std::string_view::npos;
    word.remove_prefix(isOptional ? 1 : 0);
    word = word.substr(0, word.find_first_of(".]"));
    if (const auto sign = word.find('='); sign != std::string_view::npos) {
      options_.emplace_back(word.substr(0, sign + 1));
    } else {
      slots_.push_back(word);
      required_ += isOptional ? 0 : 1;
      repeatsLast_ = repeats;
    }
  }
}

bool Usage::takes(std::size_t count) const {
  return count >= required_ && (repeatsLast_ || count <= slots_.size());
}

bool Usage::takesOption(const std::string& name) const {
  return std::ranges::count(options_, name + "=") > 0 || std::ranges::count(options_, "FIELD=") > 0;
}

std::string_view Usage::slotAt(std::size_t place) const {
  if (place < slots_.size()) {
    return slots_[place];
  }
  return repeatsLast_ ? slots_.back() : "";
}

const std::vector<CommandGroup>& commandGroups() {
  static const std::vector kGroups{dataCommands(),  ingestionCommands(), segmentCommands(), nodeCommands(),
                                   actorCommands(), eventCommands(),     scriptCommands()};
  return kGroups;
}

std::vector<std::string> commandNames() {
  std::vector<std::string> names;
  for (const auto& group : commandGroups()) {
    for (const auto& command : group.commands) {
      names.emplace_back(command.name);
    }
  }
  return names;
}

const Command* findCommand(std::string_view name) {
  const auto wanted = lowerCase(name);
  for (const auto& group : commandGroups()) {
    const auto found = std::ranges::find(group.commands, wanted == "quit" ? "exit" : wanted, &Command::name);
    if (found != group.commands.end()) {
      return &*found;
    }
  }
  return nullptr;
}

}  // namespace henge::repl
