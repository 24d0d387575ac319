// The spec of a load, as JSON without an input source. Everything here throws InvalidInput.
#pragma once

#include "apps/henge/load/column_choice.hpp"

namespace henge::loading {

struct LoadSpec {
  std::string json;
  std::string datasource;
  /// What happens to the rows that are there, such as "appends to [sales]".
  std::string effect;
};

/// Reads all the files, and says what it chose. Blocks.
LoadSpec makeSpec(LocalFiles& files, const StoredColumns& stored, const LoadOptions& options, Notes& notes);

/// That of --spec, with what the other flags change.
LoadSpec readGivenSpec(const LoadOptions& options);

}  // namespace henge::loading
