#include "ingest/task/compact_task.hpp"

namespace henge {

TaskKind compactTask() {
  return {[](const JsonField& root, std::uint64_t) -> TaskEntry { root["type"].reject("is not supported"); },
          nullptr};
}

}  // namespace henge
