// Cuts the body of an HTTP POST into events. It takes time, so it belongs on an executor.
#pragma once

#include <map>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace henge {

/// Of a body, once it is unpacked.
inline constexpr std::size_t kMaxPostedBytes = 64 * kMiB;
inline constexpr std::size_t kMaxPostedEvents = 1'000'000;
/// What an event costs besides its text.
inline constexpr std::size_t kBytesPerPostedEvent = 64;

struct PostedBody {
  std::string bytes;
  /// The headers, as they were sent.
  std::string contentType;
  std::string contentEncoding{};
  /// What the node's memory allows for the unpacked text and its events.
  std::size_t roomBytes = SIZE_MAX;
};

Error pastRoomError(std::size_t roomBytes);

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
