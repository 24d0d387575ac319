// What the parts of one stream peon share. They all run on its actor's thread.
#pragma once

#include "actors/colleagues.hpp"
#include "actors/services.hpp"
#include "base/log.hpp"

namespace henge {

struct PeonSetting {
  Actor& peon;
  const Services& services;
  const Colleagues colleagues;
  /// An alias, as theirs are.
  const Ref<OverlordProtocol> overlord;
  const StartStream order;
  const std::shared_ptr<const StreamSpec> spec;
  const DiskId disk;
  /// Null for Kafka.
  const std::shared_ptr<PushLog> log;
  WorkScope scope{};

  [[nodiscard]] const std::string& name() const { return order.stream.supervisor.value; }
  [[nodiscard]] Timestamp time() const { return services.runtime.clock().now(); }
  [[nodiscard]] IngestContext ingestion() const { return services.ingestion(scope.token()); }

  /// Logs only the first of a run of failures.
  void noteProblem(std::optional<std::string>& problem, const Error& error) const {
    if (!std::exchange(problem, error.what())) {
      log::error("Supervisor [{}]: {}", name(), error.what());
    }
  }

  void noteEvent(std::string what, std::uint64_t generation, std::uint64_t rows) const {
    services.note(peon, {{EventTopic::Segment, std::move(what), liveSegmentId(order.stream),
                          fmt::format("generation {}, rows: {}", generation, rows)}});
  }

  void end(std::string_view reason) const {
    log::info("A peon of supervisor [{}] ends: {}", name(), reason);
    peon.stop();
  }
};

}  // namespace henge
