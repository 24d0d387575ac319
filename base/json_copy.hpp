// Turns a part of a document back into text.
#pragma once

#include "base/json_reader.hpp"
#include "base/json_writer.hpp"

namespace henge {

/// It reads back the same through JsonField, to which a boolean is its text, and so is written as one.
inline JsonWriter& copyJson(JsonWriter& out, const JsonField& field) {
  if (field.isObject()) {
    out.beginObject();
    for (const auto& key : field.keys()) {
      copyJson(out.key(key), field[key]);
    }
    return out.endObject();
  }
  if (field.isArray()) {
    out.beginArray();
    for (const auto& item : field.items()) {
      copyJson(out, item);
    }
    return out.endArray();
  }
  return out.value(field.scalar());
}

inline std::string copyJson(const JsonField& field) {
  JsonWriter out;
  return copyJson(out, field).take();
}

}  // namespace henge
