#include "actors/retention/retainer.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "storage/placement/coordinator_config.hpp"
#include "storage/retention/garbage.hpp"
#include "storage/retention/rule_book.hpp"

namespace henge {

void Retainer::start() {
  follower_.follow(metadata_);
  runRound();
}

void Retainer::runRound() {
  after(services_.upkeepPeriod, [this] { runRound(); });
  applyRules();
  sweep();
}

void Retainer::applyRules() {
  if (applyingRules_ || catalog().position < rulesApplied_ ||
      coordinatorConfigIn(catalog().settings).isPaused ||
      droppedByRules(catalog(), services_.runtime.clock().now()).empty()) {
    return;
  }
  applyingRules_ = true;
  request(metadata_, services_.commitOf(ApplyRules{}), [this](Result<Record> record) {
    applyingRules_ = false;
    if (!record.ok()) {
      log::warning("The retention rules could not be applied: {}", record.error().what());
      return;
    }
    log::info("The retention rules marked {} unused", counted(record.value().segments.size(), "segment"));
    rulesApplied_ = record.value().position;
    applyRules();
  });
}

void Retainer::sweep() {
  if (catalog().garbage.empty() || coordinatorConfigIn(catalog().settings).isPaused ||
      std::exchange(sweeping_, true)) {
    return;
  }
  offload(
      services_.runtime.drivers(),
      [plan = planSweep(catalog(), services_.runtime.clock().now(), services_.collectionGrace),
       &storage = services_.deepStorage,
       cancellation = scope_.token()] { return runSweep(plan, storage, cancellation); },
      [this](Result<Swept> result) {
        auto swept = result.ok() ? std::move(result.value()) : Swept{.problem = result.error().what()};
        if (swept.problem) {
          log::warning("Not all retired files could be deleted: {}", *swept.problem);
        }
        forget(std::move(swept.finished));
      });
}

/// If this is lost, the next sweep finds the files gone and asks again.
void Retainer::forget(std::vector<std::string> paths) {
  sweeping_ = !paths.empty();
  if (sweeping_) {
    request(metadata_, services_.commitOf(ForgetGarbage{std::move(paths)}),
            [this](const Result<Record>&) { sweeping_ = false; });
  }
}

Status Retainer::status() const {
  return {{"unusedSegments", std::to_string(catalog().unused.size())},
          {"pathsToCollect", std::to_string(catalog().garbage.size())}};
}

}  // namespace henge
