#include "ingest/format/flatten/flattener.hpp"

#include "ingest/format/event_size.hpp"

namespace henge {
namespace {

void addItem(const JsonNode& item, EventField& field) {
  if (item.shape != JsonNode::Shape::Scalar) {
    field.isNested = true;
    field.values.clear();
  } else if (!field.isNested) {
    field.values.push_back(item.value);
  }
}

void fillField(const JsonNode& node, EventField& field) {
  if (node.shape == JsonNode::Shape::List) {
    field.isList = true;
    node.forEachChild([&](const JsonNode& item) { addItem(item, field); });
  } else {
    addItem(node, field);
  }
}

}  // namespace

bool Flattener::write(const JsonNode& event, EventSink& sink) {
  search_.start(event);
  std::size_t values = 0;
  for (const auto& [name, path] : spec_->fields) {
    auto* field = sink.field(name);
    if (field == nullptr) {
      continue;
    }
    const auto found = search_.find(path);
    values += found.size() == 1 ? std::max<std::size_t>(found[0]->size, 1) : found.size();
    if (values > kMaxEventValues) {
      return false;
    }
    if (path.givesList && !(path.function && found.size() == 1)) {
      field->isList = true;
      for (const auto* item : found) {
        addItem(*item, *field);
      }
    } else if (!found.empty()) {
      fillField(*found[0], *field);
    }
  }
  event.forEachChild([&](const JsonNode& member) {
    const auto lowered = spec_->lowersNames ? lowerCase(member.name) : std::string();
    const auto name = spec_->lowersNames ? std::string_view(lowered) : member.name;
    if (spec_->names.contains(name)) {
      return;
    }
    if (auto* field = spec_->discoversFields ? sink.field(name) : sink.namedField(name)) {
      fillField(member, *field);
    }
  });
  return true;
}

}  // namespace henge
