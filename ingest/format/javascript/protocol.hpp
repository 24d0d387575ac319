// What a node and its JavaScript process say to each other over a socket: frames, each a head and a body.
#pragma once

#include <chrono>

#include "base/bytes.hpp"

namespace henge::javascript {

/// Of processor time for one line, so that a busy machine fails no load.
inline constexpr std::chrono::seconds kTimeCap{2};
/// On top of what the engine takes to start.
inline constexpr std::size_t kMemoryCapBytes = 256 * kMiB;

/// The name by which the program knows that it was started to run JavaScript.
inline constexpr std::string_view kProcessName = "henge-javascript";
inline constexpr int kSocketNumber = 3;

// NOLINTNEXTLINE(performance-enum-size): a narrower one would leave padding in the head that is sent.
enum class FrameKind : std::uint32_t {
  // To the process.
  Function,  ///< Source text, for a fresh global object. It has one answer.
  Lines,     ///< Sized texts. Each has one answer.
  // From it.
  Result,   ///< The event as JSON.
  Problem,  ///< Why there is no event.
  // Its last words. They have no body, and their `size` is the index of the line at fault.
  OutOfTime,
  OutOfMemory,
  Crashed,
};

struct FrameHead {
  FrameKind kind = FrameKind::Result;
  std::uint32_t size = 0;
};

inline void writeFrame(ByteWriter& out, FrameKind kind, std::string_view body) {
  out.fixed(FrameHead{kind, static_cast<std::uint32_t>(body.size())});
  out.raw(body);
}

/// The JavaScript process's whole life. It ends when the socket closes.
[[noreturn]] void serveFunctions();

}  // namespace henge::javascript
