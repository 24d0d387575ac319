// Writes a statement's rows in each of Druid's result formats.
#pragma once

#include "query/native/writers/result_writer.hpp"
#include "query/sql/planner/planner.hpp"
#include "query/sql/writers/answer_shape.hpp"

namespace henge::sql {

struct CellStyle {
  TimeZone zone{};
  bool stringifiesArrays = true;
};

std::string_view contentTypeOf(AnswerFormat format);

native::ResultWriterPtr makeRowWriter(const AnswerShape& shape, std::vector<Output> outputs, CellStyle style);

}  // namespace henge::sql
