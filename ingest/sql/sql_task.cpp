#include "ingest/sql/sql_task.hpp"

namespace henge {

TaskKind sqlTask() {
  return {[](const JsonField& root, std::uint64_t) -> TaskEntry { root["type"].reject("is not supported"); },
          nullptr};
}

}  // namespace henge
