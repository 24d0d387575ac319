// Committing while the catalog's disk may be full.
#pragma once

#include "actors/runtime/actor.hpp"
#include "base/full_disk.hpp"

namespace henge {

/// As Actor::insist, but calls `whenFull` after each try that met a full disk, for the sender's status.
inline void insistOnCommit(Actor& sender, const Ref<MetadataProtocol>& metadata, const Commit& commit,
                           std::function<void(const Error&)> whenFull, Callback<Record> then) {
  sender.request(metadata, commit,
                 [&sender, metadata, commit, whenFull = std::move(whenFull),
                  then = std::move(then)](Result<Record> record) {
                   if (record.ok() || !isTransient(record.error())) {
                     then(std::move(record));
                     return;
                   }
                   if (isDiskFull(record.error())) {
                     whenFull(record.error());
                   }
                   sender.after(Actor::kRetryPause, [&sender, metadata, commit, whenFull, then] {
                     insistOnCommit(sender, metadata, commit, whenFull, then);
                   });
                 });
}

}  // namespace henge
