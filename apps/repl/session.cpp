#include "apps/repl/session.hpp"

#include <iostream>

#include <unistd.h>

#include "apps/client/terminal.hpp"

namespace henge::repl {

void Session::print(const Json& value, Drawing drawing) const {
  JsonWriter out;
  const auto text = printsJson ? client::printableJson(value.write(out).take()) + "\n"
                               : drawing(value, client::terminalColumns(STDOUT_FILENO));
  if (!(std::cout << text << std::flush)) {
    fail(ErrorKind::Internal, "Cannot write to standard output");
  }
}

void Session::note(std::string_view line) {
  std::cerr << client::printable(line) + "\n";
}

}  // namespace henge::repl
