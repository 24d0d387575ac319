// Looking at actors, and talking to them.
#include "actors/node/directory.hpp"
#include "apps/client/table.hpp"
#include "apps/client/terminal.hpp"
#include "apps/repl/commands/command.hpp"
#include "apps/repl/commands/lifecycle.hpp"
#include "apps/repl/forms/leaves.hpp"
#include "apps/repl/forms/message_forms.hpp"

namespace henge::repl {
namespace {

/// Some messages are answered only once something has happened.
constexpr Millis kReplyPatience = 5min;
constexpr std::size_t kNarrowestStatus = 20;

Json listActors(const Arguments& arguments) {
  const ActorList list(arguments.cluster);
  const auto actors = arguments.has(0) ? list.matching(arguments.text(0)) : list.all();
  std::vector<Cluster::Pending<Status>> answers;
  answers.reserve(actors.size());
  for (const auto& actor : actors) {
    answers.push_back(arguments.cluster.begin(actor.info.actor, GetStatus{}, ActorList::kPatience));
  }
  auto rows = listOf();
  for (std::size_t at = 0; at < actors.size(); ++at) {
    const auto& actor = actors[at];
    const auto* parent = list.at(actor.info.parent.address);
    auto status = arguments.cluster.await(std::move(answers[at]));
    if (!status.ok()) {
      status =
          Status{{"problem", status.error().kind() == ErrorKind::Timeout ? "does not answer" : "is gone"}};
    }
    rows.items.push_back(objectOf({{"actor", textOf(actor.name())},
                                   {"kind", textOf(actor.info.kind)},
                                   {"parent", parent != nullptr ? textOf(parent->name()) : Json()},
                                   {"node", textOf(actor.node)},
                                   {"role", textOf(actor.role ? nameOf(*actor.role) : "node")},
                                   {"mailbox", numberOf(actor.info.mailbox)},
                                   {"status", jsonOfStatus(status.value())}}));
  }
  return rows;
}

std::string figuresOf(const Json& status) {
  std::string figures;
  for (std::size_t at = 0; at < status.keys.size(); ++at) {
    figures += fmt::format("{}{}={}", at == 0 ? "" : " ", status.keys[at], status.items[at].plain());
  }
  return client::printable(figures);
}

/// A line for each, so that the tree can be seen. `status` gives what is cut off.
std::string drawActors(const Json& actors, std::size_t columns) {
  const std::vector<std::string> header{"actor", "node", "role", "mailbox", "status"};
  std::map<std::string, std::size_t> depths;
  std::vector<std::vector<client::Cell>> rows;
  for (const auto& actor : actors.items) {
    const auto& name = actor["actor"].text;
    const auto parent = depths.find(actor["parent"].text);
    const auto depth = depths[name] = parent == depths.end() ? 0 : parent->second + 1;
    rows.push_back({{std::string(2 * depth, ' ') + name.substr(0, name.rfind('@'))},
                    {actor["node"].text},
                    {actor["role"].text},
                    {actor["mailbox"].text, true}});
  }
  const auto taken = client::drawTable(header, rows, 0).find("status");
  const auto room = columns == 0 ? SIZE_MAX : std::max(columns, taken + kNarrowestStatus) - taken - 3;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const auto figures = figuresOf(actors.items[at]["status"]);
    const auto lines = client::wrapped(figures, room);
    rows[at].push_back({std::string(lines.front()) + (lines.size() > 1 ? "..." : "")});
  }
  return client::drawTable(header, rows, 0);
}

Json giveStatus(const Arguments& arguments) {
  const auto actor = ActorList(arguments.cluster).find(arguments.text(0));
  return jsonOfStatus(arguments.cluster.ask(actor.info.actor, GetStatus{}));
}

Json listMessages(const Arguments& arguments) {
  const auto actor =
      arguments.has(0) ? std::optional(ActorList(arguments.cluster).find(arguments.text(0))) : std::nullopt;
  auto rows = listOf();
  for (const auto& form : messageForms()) {
    if (!actor || form.isTakenBy(*actor)) {
      std::vector<std::string> fields;
      std::ranges::transform(form.fields, std::back_inserter(fields), &FieldForm::name);
      rows.items.push_back(objectOf(
          {{"message", textOf(form.name)}, {"fields", listOf(fields)}, {"purpose", textOf(form.purpose)}}));
    }
  }
  return rows;
}

std::string drawMessages(const Json& rows, std::size_t columns) {
  return drawSummary(rows, {"message", "purpose"}, columns);
}

Json sendMessage(const Arguments& arguments) {
  const ActorList actors(arguments.cluster);
  const auto actor = actors.find(arguments.text(0));
  const auto* form = findMessage(arguments.text(1));
  if (form == nullptr) {
    failAsUnknown("message", arguments.text(1), messageNames(&actor));
  }
  form->checkIsTakenBy(actor);
  auto fields = arguments.has(2) ? arguments.document(2) : objectOf();
  if (fields.kind != Json::Kind::Object) {
    fail(ErrorKind::InvalidInput, "A message's fields are an object or NAME=VALUE, not {}", shown(fields));
  }
  for (const auto& name : arguments.options.keys) {
    fields.member(name) = arguments.options[name];
  }
  const auto answer = arguments.cluster.askErased(actor.info.actor.address, form->number,
                                                  form->read(fields, actors), kReplyPatience);
  // The answer may name an actor that the message has started.
  return form->writeAnswer(ActorList(arguments.cluster), answer.get());
}

Json place(const Arguments& arguments) {
  std::vector<std::string> names;
  std::ranges::transform(kRoles, std::back_inserter(names),
                         [](Role role) { return std::string(nameOf(role)); });
  const auto role = findRole(arguments.choice(0, names)).value();
  placeRole(role, arguments.cluster.findNode(arguments.text(1)), arguments.cluster);
  return {};
}

Json stop(const Arguments& arguments) {
  stopByName(arguments.text(0), arguments.cluster);
  return {};
}

Json restart(const Arguments& arguments) {
  restartByName(arguments.text(0), arguments.cluster);
  return {};
}

}  // namespace

CommandGroup actorCommands() {
  return {"Actors",
          {{"actors", "[ACTOR]", "List the actor tree, or the actors of a name", listActors, drawActors,
            "actors peon:clicks"},
           {"status", "ACTOR", "Give all that an actor says of itself", giveStatus, drawValue,
            "status broker@8888"},
           {"messages", "[ACTOR]", "List the messages that an actor takes", listMessages, drawMessages},
           {"send", "ACTOR MESSAGE [JSON] [FIELD=VALUE...]", "Send a message, and give the reply",
            sendMessage, drawValue, "send metadata ListSettings prefix=rules"},
           {"place", "ROLE NODE", "Start a role on a node, until that process ends", place, drawValue,
            "place historical 10.0.0.7:8888"},
           {"stop", "ACTOR", "Stop a role, or an actor that its parent then replaces", stop, drawValue,
            "stop worker@10.0.0.7:8888"},
           {"restart", "ACTOR", "Stop an actor or its whole role, and wait for the next", restart, drawValue,
            "restart coordinator"}}};
}

}  // namespace henge::repl
