// JSON whose events are a list within an object, as in {"count": 2, "data": [{...}, {...}]}. A list is named
// by the keys that lead to it, with dots between them. The object is never held whole.
#pragma once

#include "ingest/format/filter/stream_filter.hpp"

namespace henge {

/// The lists of objects in a file that is one object. None if the file is anything else.
std::vector<std::string> findEventLists(ByteStream& stream);

/// Leaves one array of what that list holds in each of a file's objects. Every line keeps its number.
StreamFilter unwrappingFilter(const std::string& list);

}  // namespace henge
