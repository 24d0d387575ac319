#include "tests/simulation/journal_audit.hpp"

#include "base/codec.hpp"
#include "storage/checkpoints.hpp"

namespace henge::simulation {
namespace {

/// Task specs are left out of an acknowledgement.
std::string encodeAsAcknowledged(Record record) {
  record.taskSpecs.clear();
  return codec::encode(record);
}

}  // namespace

/// All records up to an acknowledged one are durable, so no power loss changes what is read here.
void JournalAudit::checkAcknowledged(const Record& record) {
  const auto keptFrom = listCheckpoints(*storage_).keptFrom;
  while (reached_ < record.position) {
    reached_ = following(reached_);
    if (reached_ >= keptFrom) {
      encodedRecords_[reached_] = encodeAsAcknowledged(readJournal(*storage_, reached_).value().record);
    }
  }
  const auto first = encodedRecords_.find(record.position);
  if (first != encodedRecords_.end() && first->second != encodeAsAcknowledged(record)) {
    fail(ErrorKind::Internal, "A commit was acknowledged as record {}, which is another in the journal",
         record.position.value);
  }
}

}  // namespace henge::simulation
