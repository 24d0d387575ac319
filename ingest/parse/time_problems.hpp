// Says why an event has no time, and what to set.
#pragma once

#include "ingest/parse/event_fields.hpp"

namespace henge {

/// `fields` are all that the event has.
std::string describeTimeProblem(const TimestampSpec& spec, const KnownField& time,
                                std::span<KnownField* const> fields);

/// For a time that `auto` has read. Empty unless it is a number that looks like seconds or a date.
std::string describeUnlikelyMillis(const KnownField& time);

}  // namespace henge
