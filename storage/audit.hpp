// Who changed a setting, when, and to what. The entries are settings themselves.
#pragma once

#include "storage/entries.hpp"

namespace henge {

inline constexpr std::size_t kAuditEntriesKept = 100;

struct AuditEntry {
  /// What was changed, such as a datasource, and what kind of setting it has.
  std::string key;
  std::string type;
  /// The new JSON.
  std::string payload;
  std::string author;
  std::string comment;
  Timestamp time;
};

/// The edits of the settings that add it under `prefix`, and keep the latest kAuditEntriesKept of its key.
std::map<std::string, std::optional<std::string>> auditEditsFor(
    const AuditEntry& entry, std::string_view prefix, Position position,
    const std::map<std::string, std::string>& settings);

/// Earliest first.
std::vector<AuditEntry> auditEntriesUnder(std::string_view prefix,
                                          const std::map<std::string, std::string>& settings);

/// In Druid's shape.
std::string writeAuditEntry(const AuditEntry& entry);

/// By the rest of their keys.
std::map<std::string, std::string_view> findSettings(std::string_view prefix,
                                                     const std::map<std::string, std::string>& settings);

}  // namespace henge
