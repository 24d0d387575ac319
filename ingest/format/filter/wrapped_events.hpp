// JSON whose events are a list within an object, as in {"count": 2, "data": [{...}, {...}]}. A list is named
// by the keys that lead to it, with dots between them. The object is never held whole.
#pragma once

#include "ingest/format/filter/stream_filter.hpp"

namespace henge {

struct EventWrapper {
  /// Those that hold objects.
  std::vector<std::string> lists;
  /// The names of its first members, of any kind and depth, but not within a list.
  std::vector<std::string> members;
};

/// Empty unless the file is one object.
EventWrapper findEventWrapper(ByteStream& stream);

/// Leaves one array of what that list holds in each of a file's objects. Every line keeps its number.
StreamFilter unwrappingFilter(const std::string& list);

}  // namespace henge
