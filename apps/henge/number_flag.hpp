// A flag that takes a whole number within bounds.
#pragma once

#include <CLI/CLI.hpp>

namespace henge {

template <class Number>
CLI::Option* addNumberFlag(CLI::App& command, const char* name, Number& number, const char* purpose,
                           int least, int most) {
  return command.add_option(name, number, purpose)
      ->check(CLI::Range(least, most).description(""))
      ->type_name("N");
}

}  // namespace henge
