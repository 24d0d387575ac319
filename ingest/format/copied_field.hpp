// A field that owns its text, and so outlives its event.
#pragma once

#include "ingest/format/event_sink.hpp"

namespace henge {

struct CopiedField {
  struct Item {
    Scalar::Kind kind = Scalar::Kind::Null;
    std::string text{};
  };

  std::vector<Item> values{};
  bool isNested = false;
  bool isList = false;

  static CopiedField of(const EventField& field) {
    CopiedField copy{{}, field.isNested, field.isList};
    copy.values.reserve(field.values.size());
    for (const auto& [kind, text] : field.values) {
      copy.values.push_back({kind, std::string(text)});
    }
    return copy;
  }

  /// The field then points into this.
  void fill(EventField& field) const {
    field.values.clear();
    for (const auto& [kind, text] : values) {
      field.values.push_back({kind, text});
    }
    field.isNested = isNested;
    field.isList = isList;
  }
};

}  // namespace henge
