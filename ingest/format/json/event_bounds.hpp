// Where JSON events start and end, found without parsing them: one to a line, pretty-printed, or in an array.
#pragma once

#include "ingest/format/line_blocks.hpp"

namespace henge {

inline constexpr std::size_t kMaxEventDepth = 200;

struct ObjectBounds {
  enum class End : std::uint8_t {
    Closed,
    Broken,   ///< A quote or a bracket is missing.
    TooDeep,  ///< Past kMaxEventDepth.
    Open,     ///< The text ends first.
  };

  End end = End::Open;
  /// As far as it was read.
  std::size_t length = 0;
};

/// `text` starts with a brace.
ObjectBounds measureObject(std::string_view text);

/// The length of the lines that belong to the broken object that `text` starts with, on a line that has that
/// indent. It goes by their layout, so that neither the next event is lost nor an inner object taken for one.
std::size_t brokenObjectLength(std::string_view text, std::size_t indent);

/// Whether the text starts as an array of objects, or an empty one.
bool startsArrayOfEvents(std::string_view text);

/// Cuts a file in which objects follow one another.
RecordRule objectSequenceRule();
/// Cuts a file that holds an array. Damage that hides where the events end fails the file.
RecordRule objectArrayRule(const std::string& fileName);

}  // namespace henge
