// A datasource's contents on their way between a server and `henge export` or `henge import`.
#pragma once

#include "storage/changes/transfer.hpp"

namespace henge {

std::string writeContents(const DatasourceContents& contents);
/// Throws InvalidInput.
DatasourceContents readContents(std::string_view bytes);

/// Reads all of a file that an import brings. Throws InvalidInput, naming `origin`.
void checkImportedSegment(const Blob& bytes, std::string_view origin);

/// With the secrets in the supervisors' specs masked, as wherever a spec is shown.
DatasourceContents withoutSecrets(DatasourceContents contents);

/// Reads the specs, rules and config as if they were posted. Throws InvalidInput.
DatasourceContents checkedForImport(DatasourceContents contents);

}  // namespace henge
