// The command lines of `henge export` and `henge import`.
#pragma once

#include "apps/henge/deep_storage_flags.hpp"
#include "apps/henge/transfer/commands.hpp"

namespace henge {

inline CLI::App& addTransferCommand(CLI::App& app, const char* name, const char* purpose,
                                    const char* locationFlag, TransferOptions& options) {
  auto& command = *app.add_subcommand(name, purpose);
  command
      .add_option(locationFlag, options.place.location,
                  "A folder, s3://BUCKET/PREFIX or webhdfs://HOST:PORT/PATH")
      ->type_name("LOCATION")
      ->required();
  command.add_option("--url", options.url, "A node that has the cluster's deep storage")
      ->type_name("URL")
      ->capture_default_str();
  addDeepStorageFlags(command, options.place);
  command.fallthrough();
  command.footer("--config FILE.toml takes the deep storage keys from a server's file. Flags win.");
  return command;
}

inline void addTransferCommands(CLI::App& app, TransferOptions& options) {
  auto& exporting = addTransferCommand(
      app, "export", "Copy a datasource out, with its rules, specs and offsets", "--to", options);
  exporting.add_option("datasource", options.datasource, "Its name")->type_name("NAME")->required();
  exporting.callback([&options] { exportDatasource(options); });

  auto& importing =
      addTransferCommand(app, "import", "Add a datasource that was exported", "--from", options);
  auto* suspended = importing.add_flag("--suspended", options.suspendsSupervisors, "Suspend its supervisors");
  auto* files = importing
                    .add_option("--supervisor", options.supervisorFiles,
                                "A spec to take in place of the exported one of its id")
                    ->type_name("FILE");
  importing
      .add_flag("--no-supervisors", options.leavesOutSupervisors,
                "Leave the supervisors out, but keep their offsets")
      ->excludes(suspended, files);
  importing.callback([&options] { importDatasource(options); });
}

}  // namespace henge
