// Cuts the body of an HTTP POST into events. It takes time, so it belongs on an executor.
#pragma once

#include <map>

#include "base/bytes.hpp"

namespace henge {

/// Of a body, once it is unpacked.
inline constexpr std::size_t kMaxPostedBytes = 64 * kMiB;
inline constexpr std::size_t kMaxPostedEvents = 1'000'000;

struct PostedBody {
  std::string bytes;
  /// The headers, as they were sent.
  std::string contentType;
  std::string contentEncoding{};
};

struct PostedEvents {
  /// Whether each event is a valid JSON object. If not, it is a line of text, which nothing has looked into.
  bool isJson = false;
  /// In their order. None is blank or has a line end.
  std::vector<std::string_view> events{};
  /// Holds the events. kInputPadding follows each.
  Blob text{};
};

/// Throws InvalidInput with the place of the first fault, or ResourceLimit.
PostedEvents readPostedEvents(PostedBody body);

/// By each event's field `dataSource`, or else `feed`. Throws InvalidInput if one has neither.
std::map<std::string, PostedEvents> splitByDatasource(const PostedEvents& posted);

}  // namespace henge
