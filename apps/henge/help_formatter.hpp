// The layout of --help.
#pragma once

#include <CLI/CLI.hpp>

#include "apps/client/terminal.hpp"

namespace henge {

class HelpFormatter final : public CLI::Formatter {
 public:
  /// Leaves out which flags exclude this one. The list can be long, and an error says so in time.
  std::string make_option_opts(const CLI::Option* option) const override {
    const auto all = Formatter::make_option_opts(option);
    return all.substr(0, all.find(" Excludes:"));
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    constexpr std::size_t kLineColumns = 100;
    return CLI::detail::join(client::wrapped(option->get_description(), kLineColumns - column_width_), "\n");
  }
};

}  // namespace henge
