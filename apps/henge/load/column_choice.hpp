// Decides which columns a load stores, and as what types.
#pragma once

#include "apps/henge/load/survey.hpp"

namespace henge::loading {

/// By name, the SQL type of each column that the datasource has and keeps.
using StoredColumns = std::map<std::string, std::string>;

struct ColumnChoice {
  std::string name;
  ValueType type;
  bool hasLists;
};

/// Of --type, by column. Throws InvalidInput.
std::map<std::string, ValueType> readStatedTypes(const LoadOptions& options);

/// Throws InvalidInput, naming the flag, rather than change a value or turn stored numbers into text.
std::vector<ColumnChoice> chooseColumns(const Survey& survey, const FormatGuess& format,
                                        const StoredColumns& stored, const LoadOptions& options,
                                        Ambiguities& doubts);

}  // namespace henge::loading
