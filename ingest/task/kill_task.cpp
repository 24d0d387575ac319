#include "ingest/task/kill_task.hpp"

namespace henge {

TaskKind killTask() {
  return {[](const JsonField& root, std::uint64_t) -> TaskEntry { root["type"].reject("is not supported"); },
          nullptr};
}

}  // namespace henge
