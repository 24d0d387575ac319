// What scripts are made of. The parser has those that have no function here.
#include "apps/repl/commands/command.hpp"

namespace henge::repl {
namespace {

Json sleepFor(const Arguments& arguments) {
  arguments.cluster.pause(durationOf(arguments.text(0)));
  return {};
}

Json listVariables(const Arguments& arguments) {
  auto variables = arguments.session.variables;
  variables.erase(Session::kLastValue);
  return objectOf({variables.begin(), variables.end()});
}

Json setFormat(const Arguments& arguments) {
  arguments.session.printsJson = arguments.choice(0, {"table", "json"}) == "json";
  return {};
}

Json leave(const Arguments& arguments) {
  const auto code = arguments.has(0) ? parseLong(arguments.text(0)).value_or(-1) : 0;
  if (code < 0 || code > UINT8_MAX) {
    fail(ErrorKind::InvalidInput, "exit takes a number from 0 to 255, not [{}]", arguments.text(0));
  }
  arguments.session.exitCode = code;
  return {};
}

}  // namespace

CommandGroup scriptCommands() {
  return {
      "Scripts",
      {{.name = "let",
        .usage = "NAME = COMMAND|VALUE",
        .purpose = "Keep a value as $NAME; $_ is the last one printed",
        .example = "let total = (sql SELECT COUNT(*) AS n FROM visits)[0].n"},
       {.name = "print",
        .usage = "VALUE",
        .purpose = "Print a value",
        .example = R"(print "Rows: " + $total)"},
       {.name = "assert",
        .usage = "CONDITION [, MESSAGE]",
        .purpose = "Fail unless the condition holds",
        .example = R"(assert $total > 0 and count(segments visits) == 3, "the load is incomplete")"},
       {.name = "wait",
        .usage = "[DURATION] until CONDITION",
        .purpose = "Try the condition again and again, by default for 30s",
        .example = R"(wait 2m until (supervisor clicks).state == "RUNNING")"},
       {.name = "fails",
        .usage = "COMMAND",
        .purpose = "Give the command's error, and fail if it has none",
        .example = R"(assert (fails task nothing) contains "no task")"},
       {"sleep", "DURATION", "Do nothing for a while", sleepFor, drawValue, "sleep 500ms"},
       {"variables", "", "List the variables", listVariables},
       {"format", "table|json", "Print values for a person, or as one line of JSON each", setFormat},
       {"help", "[SUBJECT]", "Explain a command, a message or a type", giveHelp, drawLines, "help ListTasks"},
       {"exit", "[CODE]", "Leave, as Ctrl-D does", leave}}};
}

}  // namespace henge::repl
