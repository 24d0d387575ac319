// Reads text of another encoding as UTF-8.
#pragma once

#include "ingest/format/filter/stream_filter.hpp"

namespace henge {

/// The encoding that a byte order mark at the start of a file declares. Empty if there is none.
std::string declaredEncoding(std::string_view start);

/// Takes any of iconv's names, and throws InvalidInput for another. A byte order mark overrules it.
StreamFilter decodingFilter(const std::string& encoding);

}  // namespace henge
