// Druid's virtual columns. Each is an expression that takes the place of its name wherever a query reads it.
#pragma once

#include <map>

#include "base/json_reader.hpp"
#include "query/expression/expr.hpp"

namespace henge::native {

/// One that stands alone, so that it may read a column of its own name.
NamedExpr readVirtualColumn(const JsonField& field);

/// Not for use from several threads.
class VirtualColumns {
 public:
  /// Refuses duplicate names and cycles.
  explicit VirtualColumns(const JsonField& listOrAbsent);

  /// Throws InvalidInput once the copies made for the query are past their limit.
  void inlineInto(Expr& expr) const;

  /// In the query's order. None refers to another any more.
  [[nodiscard]] const std::vector<NamedExpr>& all() const { return columns_; }

 private:
  enum class Progress : std::uint8_t { Read, Inlining, Inlined };

  struct Entry {
    std::size_t place;
    JsonField field;
    Progress progress = Progress::Read;
    std::size_t bytes = 0;
  };

  void resolve(Entry& entry, std::size_t depth);

  std::vector<NamedExpr> columns_;
  std::map<std::string, Entry, std::less<>> entries_;
  mutable std::size_t inlinedBytes_ = 0;
};

}  // namespace henge::native
