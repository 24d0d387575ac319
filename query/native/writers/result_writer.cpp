#include "query/native/writers/result_writer.hpp"

#include "base/iso_time.hpp"

namespace henge::native {

std::string ResultWriter::write(const Chunk& chunk) {
  for (const auto& rows : chunk.rows) {
    writeRows(rows, chunk.extent);
  }
  if (!chunk.last) {
    return out_.take();
  }
  finish();
  return out_.endArray().take() + '\n';
}

JsonWriter& ResultWriter::writeTime(std::int64_t millis, const TimeZone& zone) {
  if (writesMillis_) {
    return out_.integer(millis);
  }
  if (millis != formattedMillis_) {
    formattedMillis_ = millis;
    formatted_ = formatTime(fromMillis(millis), zone);
  }
  return out_.text(formatted_);
}

}  // namespace henge::native
