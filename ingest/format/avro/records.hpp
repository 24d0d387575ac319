// Hands Avro records to a sink by way of JSON, so that they are flattened as JSON events are.
#pragma once

#include "ingest/format/avro/datum.hpp"
#include "ingest/format/flatten/flatten_spec.hpp"
#include "ingest/format/input_format.hpp"
#include "ingest/format/json/json_events.hpp"

namespace henge::avro {

/// What both formats take from their spec.
struct Settings {
  Options options;
  FlattenSpecPtr flatten;
};

Settings readSettings(const JsonField& field);

/// Takes an object, or its text.
std::shared_ptr<const Schema> readSchema(const JsonField& field);

/// Throws InvalidInput if the event's time would be a count of days, which no time format reads.
void refuseDaysAsTime(const Plan& plan, const FormatContext& context);

/// `json` is what readDatum() gave.
void deliver(std::string json, const EventPlace& place, JsonEvents& events);

/// Counts a message as bad, quoting it in Base64.
void rejectMessage(std::string_view message, const EventPlace& place, std::string problem, EventSink& sink);

}  // namespace henge::avro
