// A change that is asked of the catalog. changes/ has the rules that turn each kind into a record.
#pragma once

#include <boost/mp11/list.hpp>

#include "storage/changes/rejects.hpp"
#include "storage/changes/retention.hpp"
#include "storage/changes/settings.hpp"
#include "storage/changes/streams.hpp"
#include "storage/changes/supervisors.hpp"
#include "storage/changes/tasks.hpp"
#include "storage/changes/terms.hpp"
#include "storage/changes/transfer.hpp"

namespace henge {

using Change = boost::mp11::mp_append<TaskChange, SupervisorChange, StreamChange, SettingChange,
                                      RetentionChange, RejectsChange, TermChange, TransferChange>;

using TransactionId = Id<struct TransactionTag, std::string>;

/// Applies at most once, so after a lost reply it is simply sent again.
struct Transaction {
  TransactionId id;
  Change change;
  /// Unless it is zero, the transaction is refused once another overlord has taken over.
  Position overlordTerm{};
  /// Unless it is zero, the transaction is refused once the ids of that time are forgotten.
  Timestamp issued{};
};
HENGE_FIELDS(Transaction, id, change, overlordTerm, issued)

/// The catalog's next record. Throws Conflict, NotFound or ResourceLimit if the change does not apply.
Record decide(const Catalog& catalog, const Change& change, Timestamp now);

}  // namespace henge
