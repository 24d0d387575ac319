// Keeps the journal's records as they were first written, since trimming frees their numbers.
//
// A commit that is acknowledged but is no part of that history seldom reaches a client before its
// coordinator steps down, so the ledger alone would miss it.
#pragma once

#include <map>

#include "storage/journal.hpp"

namespace henge::simulation {

class JournalAudit {
 public:
  /// `storage` is reached without faults.
  explicit JournalAudit(std::unique_ptr<DeepStorage> storage) : storage_(std::move(storage)) {}

  /// Throws if another record has its number.
  void checkAcknowledged(const Record& record);

 private:
  std::unique_ptr<DeepStorage> storage_;
  Position reached_;
  std::map<Position, std::string> encodedRecords_;
};

}  // namespace henge::simulation
