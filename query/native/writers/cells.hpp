// Some columns of a table, decoded for writing row by row.
#pragma once

#include "base/json_writer.hpp"
#include "segment/table.hpp"

namespace henge::native {

class Cells {
 public:
  /// A column that the table lacks is null. `names` must outlive this.
  Cells(const Table& table, const std::vector<std::string>& names);

  // Into an object or array that is open.
  void writeMembers(JsonWriter& out, std::size_t row) const;
  void writeItems(JsonWriter& out, std::size_t row) const;

 private:
  struct Decoded {
    std::string_view name;
    Vector values;
    DictionaryPtr dictionary;

    void writeValue(JsonWriter& out, std::size_t at) const;
    void writeCell(JsonWriter& out, std::size_t row) const;
  };

  std::vector<Decoded> columns_;
};

}  // namespace henge::native
