// The fields that events have had, and which of them the current one has. Not thread-safe.
#pragma once

#include <deque>

#include <boost/unordered/unordered_flat_map.hpp>

#include "base/short_text.hpp"
#include "ingest/format/event_sink.hpp"
#include "ingest/spec/data_schema.hpp"

namespace henge {

/// What is done with one input field.
struct KnownField : EventField {
  std::string name;
  /// The places of the columns that it fills.
  std::vector<std::size_t> columns{};
  bool isRead = false;
  /// Whether any event has had it.
  bool wasSeen = false;
  bool mayBecomeDimension = false;
  /// A spatial dimension reads it.
  bool makesPoint = false;
};

/// A whole event on its way to a row. It owns nothing.
struct ParsedEvent {
  enum class Fate : std::uint8_t { Kept, ThrownAway, Unparseable };

  EventPlace place;
  std::string_view input;
  Fate fate = Fate::Kept;
  /// Empty if there is none.
  std::string_view problem{};
  Timestamp time{};
  /// A key that the event repeats is here twice, with its last value.
  std::span<KnownField* const> fields{};
};

class EventFields {
 public:
  explicit EventFields(const DataSchema& schema) : schema_(schema) {}

  /// Lives as long as this does.
  KnownField& named(std::string_view name);

  /// As EventSink::field.
  KnownField* next(std::string_view name) {
    const bool isExpected = seen_ < lastOrder_.size() && isSameText(lastOrder_[seen_]->name, name);
    return isExpected ? takeExpected() : takeUnexpected(name);
  }

  /// Also those that nothing reads.
  [[nodiscard]] std::span<KnownField* const> ofEvent() const { return std::span(lastOrder_).first(seen_); }
  void forgetEvent() { seen_ = 0; }

  [[nodiscard]] ColumnNames namesSeen() const;

 private:
  struct NameHash {
    std::size_t operator()(std::string_view name) const { return checksum(name); }
  };

  KnownField* takeExpected() {
    auto* field = lastOrder_[seen_++];
    field->values.clear();
    field->isNested = false;
    return field->isRead || field->mayBecomeDimension ? field : nullptr;
  }
  KnownField* takeUnexpected(std::string_view name);

  const DataSchema& schema_;
  std::deque<KnownField> fields_;
  boost::unordered_flat_map<std::string_view, KnownField*, NameHash> byName_;
  /// Events mostly repeat the order of their fields, so the last one's predicts the next name.
  std::vector<KnownField*> lastOrder_;
  std::size_t seen_ = 0;
};

}  // namespace henge
