// Turns rows into text as they come, in each format of `henge sql` and `henge query`.
#pragma once

#include "apps/client/exact_json.hpp"

namespace henge::client {

enum class RowFormat : std::uint8_t {
  Table,
  /// For spreadsheets: no text is a formula.
  Csv,
  /// For programs.
  RawCsv,
  Json,
  JsonLines,
};

using ColumnNames = std::vector<std::string>;
using Row = std::vector<ExactJson>;

class RowPrinter {
 public:
  virtual ~RowPrinter() = default;

  /// Before the first row, and again if later rows have other columns.
  virtual void setColumns(const ColumnNames& names) = 0;
  /// Takes a cell for each column.
  virtual void add(const Row& row) = 0;
  /// Only for an answer that is whole.
  virtual void finish() = 0;

  /// Hands over what is written so far.
  std::string take() { return std::exchange(out_, {}); }

 protected:
  std::string out_;
};

/// Where the text will go.
struct Screen {
  bool isTerminal = false;
  /// Zero for no limit.
  std::size_t columns = 0;
};

std::unique_ptr<RowPrinter> makeRowPrinter(RowFormat format, Screen screen = {});

}  // namespace henge::client
