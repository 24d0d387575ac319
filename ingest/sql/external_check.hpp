// Tells an input that does not fit its declaration from one that merely lacks some values. Not thread-safe.
#pragma once

#include "ingest/sql/external_rows.hpp"

namespace henge {

/// Starts the error of a task that could not read its input, as in Druid.
inline constexpr std::string_view kParseFault = "CannotParseExternalData";

class ExternalCheck {
 public:
  /// The table must outlive this.
  explicit ExternalCheck(const sql::ExternalTable& table) : table_(table), hasField_(table.columns.size()) {}

  void add(const ExternalBlock& block);

  /// For after the last block. Throws InvalidInput if the rows cannot be what was meant. Otherwise gives a
  /// line for the log, or an empty one.
  [[nodiscard]] std::string conclude() const;

 private:
  void refuseRespelled(const std::string& column) const;

  const sql::ExternalTable& table_;
  std::vector<bool> hasField_;
  std::vector<std::string> otherFields_;
  RowReport report_;
};

}  // namespace henge
