// Makes flat rows of the answer to any type of native query.
#pragma once

#include "apps/client/row_printer.hpp"

namespace henge::client {

class NativeRows {
 public:
  /// Both must outlive this.
  NativeRows(const ExactJson& query, RowPrinter& printer);

  /// Takes each item of the answer's list.
  void add(const ExactJson& item);
  /// Finishes the printer too.
  void finish();

 private:
  void addGroup(const ExactJson& timestamp, const ExactJson& outputs);
  void addGroupList(const ExactJson& cells);
  void addBatch(const ExactJson& batch);
  void addSegment(const ExactJson& segment);
  void print(const ColumnNames& names, const Row& row);
  /// As far as the query tells them.
  [[nodiscard]] ColumnNames expectedColumns() const;

  const ExactJson& query_;
  RowPrinter& printer_;
  std::string type_;
  ColumnNames columns_;
};

/// A JSON list of objects. Throws InvalidInput.
std::string flatRowsOf(std::string_view nativeQuery, std::string_view answer);

}  // namespace henge::client
