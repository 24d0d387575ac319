// A historical serves the segments that the coordinator assigns it. Its loader does the file work.
#pragma once

#include "messages/query.hpp"
#include "segment/segment_reader.hpp"

namespace henge {

struct AssignmentChanged {
  static constexpr std::string_view kPurpose = "Ask the coordinator for your segments again";
  using Answer = Done;
};
HENGE_FIELDS(AssignmentChanged)

struct HistoricalProtocol : CursorHost::With<OpenFragment, DirectoryChanged, AssignmentChanged> {
  static constexpr std::string_view kRole = "historical";
};

struct LoadSegment {
  static constexpr std::string_view kPurpose = "Fetch, verify and map this segment";
  using Answer = Segment;

  SegmentFile file;
};
HENGE_FIELDS(LoadSegment, file)

struct DropFile {
  static constexpr std::string_view kPurpose = "Delete the local copy of this file";
  using Answer = Done;

  std::string key;
};
HENGE_FIELDS(DropFile, key)

struct LoaderProtocol : Protocol<LoadSegment, DropFile> {};

}  // namespace henge
