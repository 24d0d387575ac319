// What the headers of a posted body say. Errors are as in posted_events.hpp.
#pragma once

#include "ingest/post/posted_events.hpp"

namespace henge {

/// False for plain text.
bool isJsonContentType(std::string_view contentType);

/// Unpacked, and in UTF-8 as far as its head and the Content-Type tell.
std::string textOfBody(PostedBody body);

}  // namespace henge
