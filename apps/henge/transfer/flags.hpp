// The command lines of `henge export` and `henge import`.
#pragma once

#include "apps/henge/client_flags.hpp"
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
  addClientFlags(command, options.server, "A node that has the cluster's deep storage");
  addDeepStorageFlags(command, options.place);
  return command;
}

inline void addTransferCommands(CLI::App& app) {
  const auto shared = std::make_shared<TransferOptions>();
  auto& options = *shared;
  auto& exporting = addTransferCommand(
      app, "export", "Copy a datasource out, with its rules, specs and offsets", "--to", options);
  exporting.add_option("datasource", options.datasource, "Its name")->type_name("NAME")->required();
  exporting.footer(R"(Examples:
  henge export events --to backup
  henge export events --to s3://backups/events --config henge.toml)");
  exporting.callback([shared] { exportDatasource(*shared); });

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
  importing.footer(R"(Examples:
  henge import --from backup
  henge import --from s3://backups/events --suspended --url http://staging:8888)");
  importing.callback([shared] { importDatasource(*shared); });
}

}  // namespace henge
