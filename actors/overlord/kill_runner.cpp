#include "actors/overlord/kill_runner.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "ingest/task/kill_task.hpp"

namespace henge {

void KillRunner::commitStep(Change change, std::function<void()> next) {
  insist(colleagues_.metadata, services_.commitOf(std::move(change)),
         [this, next = std::move(next)](Result<Record> record) {
           if (!record.ok()) {
             log::warning("Task [{}] was interrupted: {}", task_.id.value, record.error().what());
             stop();
             return;
           }
           task_ = record.value().tasks.at(0);
           next();
         });
}

void KillRunner::start() {
  commitStep(BeginAttempt{task_.id}, [this] {
    insist(colleagues_.metadata, GetTaskSpec{task_.id}, [this](Result<std::string> spec) {
      spec.ok() ? readOrder(std::move(spec.value())) : end(spec.error().what());
    });
  });
}

void KillRunner::readOrder(std::string spec) {
  offload(
      services_.runtime.drivers(),
      [spec = std::move(spec)] { return readKillOrder(JsonDocument(spec).root()); },
      [this](Result<KillOrder> order) {
        order.ok() ? killBatches(order.value()) : end(order.error().what());
      });
}

void KillRunner::killBatches(const KillOrder& order) {
  commitStep(KillBatch{task_.id, task_.attempt, order}, [this, order, before = task_.kills.segments] {
    task_.kills.segments - before == order.batchSize ? killBatches(order) : end(std::nullopt);
  });
}

void KillRunner::end(std::optional<std::string> error) {
  commitStep(EndTask{task_.id, task_.attempt, {.error = std::move(error)}}, [this] {
    log::info("Task [{}] killed {}", task_.id.value, counted(task_.kills.segments, "segment"));
    stop();
  });
}

}  // namespace henge
