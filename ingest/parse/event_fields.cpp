#include "ingest/parse/event_fields.hpp"

namespace henge {
namespace {

/// Bounds what is remembered of events whose keys are data.
constexpr std::size_t kMaxFields = 4 * DataSchema::kMaxColumns;

}  // namespace

KnownField& EventFields::named(std::string_view name) {
  if (const auto known = byName_.find(name); known != byName_.end()) {
    return *known->second;
  }
  auto& field = fields_.emplace_back(KnownField{{}, std::string(name)});
  field.mayBecomeDimension = schema_.discoversDimensions && !schema_.notDimensions.contains(name);
  byName_.emplace(field.name, &field);
  return field;
}

KnownField* EventFields::next(std::string_view name) {
  if (seen_ == lastOrder_.size() || lastOrder_[seen_]->name != name) {
    if (!schema_.discoversDimensions && fields_.size() > kMaxFields && !byName_.contains(name)) {
      return nullptr;
    }
    lastOrder_.resize(std::max(lastOrder_.size(), seen_ + 1));
    lastOrder_[seen_] = &named(name);
    lastOrder_[seen_]->wasSeen = true;
  }
  auto* field = lastOrder_[seen_++];
  field->values.clear();
  field->isNested = false;
  return field->isRead || field->mayBecomeDimension ? field : nullptr;
}

ColumnNames EventFields::namesSeen() const {
  ColumnNames names;
  for (const auto& field : fields_) {
    if (field.wasSeen) {
      names.insert(field.name);
    }
  }
  return names;
}

}  // namespace henge
