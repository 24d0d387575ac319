// Makes a statement fit to be shown to others than its author.
#pragma once

#include "query/sql/request/request.hpp"

namespace henge::sql {

/// Masks the strings and parameters that may hold a password: all arguments of http and s3 but those of the
/// format, and the source of EXTERN. The text must be a valid statement.
void maskSecrets(Request& request);

}  // namespace henge::sql
