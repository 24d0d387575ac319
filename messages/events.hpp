// What has happened lately, for people to watch. Each node's chronicle keeps that node's events in memory.
//
//   roles --NoteEvents--> chronicle <--ReadEvents-- whoever watches
#pragma once

#include "base/time.hpp"
#include "messages/protocol.hpp"

namespace henge {

enum class EventTopic : std::uint8_t { Segment, Task, Supervisor, Node };

struct ClusterEvent {
  EventTopic topic = EventTopic::Segment;
  /// One word, such as "published".
  std::string what{};
  /// The id of the segment, task, supervisor or node.
  std::string subject{};
  std::string detail{};
  Timestamp time{};
};
HENGE_FIELDS(ClusterEvent, topic, what, subject, detail, time)

struct NoteEvents {
  static constexpr std::string_view kPurpose = "Keep these, in place of the oldest";
  using Answer = Done;

  std::vector<ClusterEvent> events;
};
HENGE_FIELDS(NoteEvents, events)

struct EventPage {
  std::vector<ClusterEvent> events{};
  /// The number to ask from next.
  std::uint64_t next = 0;
  /// Of those asked for, how many are no longer kept.
  std::uint64_t missed = 0;
  bool hasMore = false;
};
HENGE_FIELDS(EventPage, events, next, missed, hasMore)

struct ReadEvents {
  static constexpr std::string_view kPurpose = "Give a page of this node's events from this number on";
  using Answer = EventPage;

  /// The first is 0. Null for none, to learn the next number.
  std::optional<std::uint64_t> from{};
};
HENGE_FIELDS(ReadEvents, from)

struct ChronicleProtocol : Protocol<NoteEvents, ReadEvents> {
  static constexpr std::string_view kRole = "chronicle";
};

}  // namespace henge
