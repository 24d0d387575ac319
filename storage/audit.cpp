#include "storage/audit.hpp"

#include "base/iso_time.hpp"
#include "base/json_time.hpp"

namespace henge {
namespace {

AuditEntry readAuditEntry(std::string_view json) {
  const JsonDocument document(json);
  const auto root = document.root();
  return {root["key"].text(),
          root["type"].text(),
          root["payload"].text(),
          root["auditInfo"]["author"].text(),
          root["auditInfo"]["comment"].text(),
          readTime(root["auditTime"])};
}

}  // namespace

std::map<std::string, std::optional<std::string>> auditEditsFor(
    const AuditEntry& entry, std::string_view prefix, Position position,
    const std::map<std::string, std::string>& settings) {
  const auto ownKeys = fmt::format("{}{}/", prefix, entry.key);
  std::map<std::string, std::optional<std::string>> edits{
      {fmt::format("{}{:020}", ownKeys, position.value), writeAuditEntry(entry)}};
  if (const auto earlier = findSettings(ownKeys, settings); earlier.size() >= kAuditEntriesKept) {
    edits.emplace(ownKeys + earlier.begin()->first, std::nullopt);
  }
  return edits;
}

std::vector<AuditEntry> auditEntriesUnder(std::string_view prefix,
                                          const std::map<std::string, std::string>& settings) {
  std::map<std::string, std::string_view> byPosition;
  for (const auto& [key, json] : findSettings(prefix, settings)) {
    byPosition.emplace(key.substr(key.rfind('/')), json);
  }
  std::vector<AuditEntry> entries;
  entries.reserve(byPosition.size());
  for (const auto& [position, json] : byPosition) {
    entries.push_back(readAuditEntry(json));
  }
  return entries;
}

std::string writeAuditEntry(const AuditEntry& entry) {
  JsonWriter out;
  out.beginObject().key("key").text(entry.key).key("type").text(entry.type);
  out.key("auditInfo").beginObject().key("author").text(entry.author).key("comment").text(entry.comment);
  out.endObject().key("payload").text(entry.payload).key("auditTime").text(formatTime(entry.time));
  return out.endObject().take();
}

std::map<std::string, std::string_view> findSettings(std::string_view prefix,
                                                     const std::map<std::string, std::string>& settings) {
  std::map<std::string, std::string_view> found;
  for (auto setting = settings.lower_bound(std::string(prefix));
       setting != settings.end() && setting->first.starts_with(prefix); ++setting) {
    found.emplace(setting->first.substr(prefix.size()), setting->second);
  }
  return found;
}

}  // namespace henge
