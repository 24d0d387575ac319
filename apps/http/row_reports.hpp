// A report on ingested rows, with Druid's field names.
#pragma once

#include "base/json_writer.hpp"
#include "storage/task_entry.hpp"

namespace henge::http {

inline void writeRowCounts(JsonWriter& out, const RowReport& rows) {
  out.beginObject().key("processed").count(rows.processed).key("processedBytes").count(rows.bytes);
  out.key("processedWithError").count(rows.processedWithError).key("thrownAway").count(rows.thrownAway);
  out.key("unparseable").count(rows.unparseable).endObject();
}

inline void writeBadRows(JsonWriter& out, const RowReport& rows) {
  out.beginArray();
  for (const auto& [place, problem, input, wasKept] : rows.samples) {
    out.beginObject().key("input").text(input).key("place").text(place);
    out.key("errorType").text(wasKept ? "processedWithError" : "unparseable");
    out.key("details").beginArray().text(problem).endArray().endObject();
  }
  out.endArray();
}

}  // namespace henge::http
