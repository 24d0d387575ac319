// The flags of a node's audit log.
#pragma once

#include <CLI/CLI.hpp>

namespace henge {

/// `size` reads a size that is not zero.
inline void addAuditFlags(CLI::App& command, std::uint64_t& bytes, const CLI::Validator& size) {
  command.add_option("--audit-size", bytes, "The room for the audit log; with 0, queries are not recorded")
      ->transform(CLI::Validator([size](std::string& text) { return text == "0" ? "" : size(text); }, ""))
      ->type_name("SIZE")
      ->default_str("256M");
}

}  // namespace henge
