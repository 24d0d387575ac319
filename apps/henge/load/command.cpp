#include "apps/henge/load/command.hpp"

#include <iostream>

#include <unistd.h>

#include "apps/client/exit_code.hpp"
#include "apps/client/indented_json.hpp"
#include "apps/client/interruption.hpp"
#include "apps/client/terminal.hpp"
#include "apps/henge/load/load.hpp"
#include "base/json_reader.hpp"

namespace henge {
namespace {

/// Unlike after a failure, the other rows are stored, so running the command again would double them.
constexpr int kExitBadRows = 5;

void printLoadJson(const std::string& json) {
  if (!(std::cout << client::printableJson(json) << '\n' << std::flush)) {
    fail(ErrorKind::Internal, "Cannot write to standard output");
  }
}

}  // namespace

int runLoadCommand(const LoadCommand& command) {
  const client::Interruption interruption;
  client::ServerClient server(client::httpTransport(command.server), interruption.token());
  auto outcome = attempt(
      [&] { return loadFiles(command.options, server, std::cerr, client::isTerminal(STDERR_FILENO)); });
  if (!outcome.ok() && outcome.error().kind() == ErrorKind::Cancelled && interruption.signal() != 0) {
    std::cerr << "henge: " << client::printable(outcome.error().what()) << '\n';
    return client::exitCodeOfSignal(interruption.signal());
  }
  if (!outcome.ok()) {
    // It may quote a file's lines, which must not pass for lines of ours.
    throw Error(outcome.error().kind(), client::printable(outcome.error().what()));
  }
  if (command.options.printsSpec) {
    printLoadJson(client::indentedJson(client::ExactJson::parse(outcome.value())));
    return 0;
  }
  if (command.printsCounts) {
    printLoadJson(outcome.value());
  }
  const JsonDocument counts(outcome.value());
  const auto badRows =
      counts.root()["processedWithError"].integer(0) + counts.root()["unparseable"].integer(0);
  // Who set a limit has accepted that many.
  return badRows > 0 && !command.options.maxBadRows ? kExitBadRows : 0;
}

}  // namespace henge
