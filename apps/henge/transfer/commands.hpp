// `henge export` and `henge import`. The command does the copying, between the server's HTTP port and a
// location as its user sees it, so the server may be remote and needs no access to that location.
#pragma once

#include "apps/client/server_options.hpp"
#include "storage/deep_storage_options.hpp"

namespace henge {

/// As typed on the command line.
struct TransferOptions {
  client::ServerOptions server;
  DeepStorageOptions place;

  std::string datasource;

  bool suspendsSupervisors = false;
  bool leavesOutSupervisors = false;
  std::vector<std::string> supervisorFiles;
};

// These print a line when they are done, and throw otherwise.
void exportDatasource(const TransferOptions& options);
void importDatasource(const TransferOptions& options);

}  // namespace henge
