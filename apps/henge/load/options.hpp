// What the user says about a load. Whatever is empty is chosen from the files.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace henge {

struct LoadOptions {
  /// Files, folders and pipes. "-" is standard input.
  std::vector<std::string> files;
  std::string datasource;
  std::string specFile;
  bool printsSpec = false;
  bool replaces = false;
  std::string replacedInterval;
  std::optional<std::int64_t> maxBadRows;

  std::string format;
  std::string encoding;
  std::string delimiter;
  std::optional<bool> hasHeader;
  std::vector<std::string> columns;
  std::optional<std::int64_t> linesToSkip;
  std::string decimalSeparator;
  std::vector<std::string> nullTexts;
  std::string eventsAt;
  bool relaxesJson = false;

  std::string timeColumn;
  bool hasNoTime = false;
  std::string timeFormat;
  std::string dateOrder;
  std::string timeZone;

  /// Each is COLUMN=TYPE.
  std::vector<std::string> types;
  std::vector<std::string> excluded;
  std::string segmentGranularity;
};

}  // namespace henge
