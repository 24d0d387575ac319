// Loads files of this machine into a running Henge, with a spec that is made from them.
#pragma once

#include <iosfwd>

#include "apps/client/server_client.hpp"
#include "apps/henge/load/options.hpp"

namespace henge {

/// Blocks, and is cancelled through `server`. Writes what it chose, the counts and some bad rows to `notes`,
/// which must be a terminal if it `showsProgress`. Gives a JSON object: task, datasource, rows (all that were
/// stored), processedWithError, unparseable, thrownAway, segments and badRows. If the options ask only for
/// the spec it gives that, and sends nothing.
std::string loadFiles(const LoadOptions& options, client::ServerClient& server, std::ostream& notes,
                      bool showsProgress);

}  // namespace henge
