// How a client of /druid/v2/sql wants its rows.
#pragma once

#include <cstdint>

namespace henge::sql {

enum class AnswerFormat : std::uint8_t { Objects, Arrays, ObjectLines, ArrayLines, Csv };

struct AnswerShape {
  AnswerFormat format = AnswerFormat::Objects;
  bool hasHeader = false;
  // Of the header.
  bool hasTypes = false;
  bool hasSqlTypes = false;
};

}  // namespace henge::sql
