// What the routes for audited settings share.
#pragma once

#include "apps/http/retention/segment_calls.hpp"

namespace henge::http {

using SettingsWriter = std::function<void(JsonWriter& out, const ListSettings::Answer& settings)>;

/// Of the settings whose keys begin so.
void sendFromSettings(const Call& call, std::string_view prefix, SettingsWriter write);

/// The entries under `prefix`; if the path names a key, only its own. As in Druid, an interval gives the
/// earliest first, and a count alone the latest first.
void sendAuditHistory(const Call& call, std::string_view prefix);

/// Calls `read` off the gateway's thread, commits the change that it gives, and answers without content.
void commitPosted(const Call& call, std::function<Change()> read);

}  // namespace henge::http
