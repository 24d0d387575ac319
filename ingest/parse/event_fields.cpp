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

[[gnu::noinline]] KnownField* EventFields::takeUnexpected(std::string_view name) {
  if (!schema_.discoversDimensions && fields_.size() > kMaxFields && !byName_.contains(name)) {
    return nullptr;
  }
  lastOrder_.resize(std::max(lastOrder_.size(), seen_ + 1));
  lastOrder_[seen_] = &named(name);
  lastOrder_[seen_]->wasSeen = true;
  return takeExpected();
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
