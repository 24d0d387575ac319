// Chooses a dataSchema for profiled events: their time, their dimensions and a size of time chunk.
#pragma once

#include "ingest/sample/ambiguity.hpp"
#include "ingest/sample/profile.hpp"

namespace henge {

struct SampleTraits {
  /// The profile is of all the input.
  bool isWhole = false;
  /// As in files with semicolons, which come from places that write 1.250 for 1250.
  bool mayPartThousandsByPoints = false;
};

/// Gives JSON.
std::string guessDataSchema(const std::string& datasource, const Profile& profile, SampleTraits traits,
                            Ambiguities& ambiguities);

}  // namespace henge
