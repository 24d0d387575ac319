// Uploads a load and sees its task through.
#pragma once

#include "apps/henge/load/specs.hpp"

namespace henge::loading {

struct EndedTask {
  std::string id;
  /// As the server gives them.
  std::string reports;
};

/// Returns once the rows are stored. Cancelling stops the task, and whatever is thrown says whether anything
/// was stored. Blocks.
EndedTask runLoadTask(const LoadSpec& spec, LocalFiles& files, client::ServerClient& server, Notes& notes);

Error withNothingStored(const Error& error);

}  // namespace henge::loading
