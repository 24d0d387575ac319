// Help on commands comes from their list, and that on messages from messages/.
#include <fmt/format.h>

#include "apps/repl/commands/command.hpp"
#include "apps/repl/forms/message_forms.hpp"
#include "apps/repl/language/script.hpp"
#include "base/text.hpp"

namespace henge::repl {
namespace {

constexpr std::string_view kHelpFooter = R"(
`help COMMAND` gives its arguments and an example, and `help MESSAGE` its fields. Tab completes.
A value is JSON, a $variable or a (command), with .field or [index] after it. Conditions have
== != < <= > >= contains, and, or, not, and count(...). Ctrl-C cancels what is running.
)";

std::string overview() {
  std::string text;
  for (const auto& group : commandGroups()) {
    text += fmt::format("{}\n", group.heading);
    for (const auto& command : group.commands) {
      text += fmt::format("  {:<12} {}\n", command.name, command.purpose);
    }
  }
  return text.append(kHelpFooter);
}

std::string helpOn(const Command& command) {
  return fmt::format("{} {}\n  {}.\n{}", command.name, command.usage, command.purpose,
                     command.example.empty() ? "" : fmt::format("  Example: {}\n", command.example));
}

std::string fieldLines(const std::vector<FieldForm>& fields, bool marksNeeded) {
  std::string lines = fields.empty() ? "  It has no fields.\n" : "";
  for (const auto& field : fields) {
    lines += fmt::format("  {:<20} {}{}\n", field.name, field.type,
                         marksNeeded && field.isNeeded ? " (needed)" : "");
  }
  return lines;
}

std::string helpOn(const MessageForm& form) {
  std::vector<std::string> protocols;
  protocols.reserve(form.protocols.size());
  for (const auto& protocol : form.protocols) {
    protocols.push_back(protocol.substr(0, protocol.find("Protocol")));
  }
  const bool isOfAll = form.number == kMessageNumber<GetStatus>;
  return fmt::format("{}: {}.\n{}Reply: {}\nProtocols: {}\n", form.name, form.purpose,
                     fieldLines(form.fields, true), form.answerType,
                     isOfAll ? "all" : fmt::format("{}", fmt::join(protocols, ", ")));
}

}  // namespace

Json giveHelp(const Arguments& arguments) {
  if (!arguments.has(0)) {
    return textOf(overview());
  }
  const auto subject = arguments.text(0);
  const auto* command = findCommand(beginsSql(subject) ? "sql" : subject);
  const auto* form = findMessage(subject);
  // Some names are both, and then the letter case decides.
  if (command != nullptr && (form == nullptr || subject != form->name)) {
    return textOf(helpOn(*command));
  }
  if (form != nullptr) {
    return textOf(helpOn(*form));
  }
  auto known = commandNames();
  std::ranges::copy(messageNames(), std::back_inserter(known));
  for (const auto& [name, fields] : messageTypes()) {
    if (lowerCase(name) == lowerCase(subject)) {
      return textOf(name + "\n" + fieldLines(fields, false));
    }
    known.push_back(name);
  }
  failAsUnknown("command, message or type", subject, known, "`help` and `messages` list them");
}

}  // namespace henge::repl
