#include "actors/overlord/supervisor.hpp"

#include "base/log.hpp"

namespace henge {

void Supervisor::start() {
  insist(colleagues_.metadata, services_.commitOf(BeginEpoch{entry_.stream}), [this](Result<Record> record) {
    record.ok() ? startPeon(record.value().streams.at(0)) : giveUp(record.error());
  });
}

void Supervisor::startPeon(const StreamEntry& stream) {
  request(colleagues_.worker, StartStream{entry_.spec, stream, colleagues_.metadata, colleagues_.coordinator},
          [this](Result<Ref<StreamPeonProtocol>> peon) {
            if (!peon.ok()) {
              giveUp(peon.error());
              return;
            }
            peon_ = peon.value();
            watch(peon_, [this] { stop(); });
          });
}

/// Each epoch is a record in the journal, so a lasting failure must not repeat quickly.
void Supervisor::giveUp(const Error& error) {
  log::error("Supervisor [{}] could not start its peon: {}", entry_.stream.supervisor.value, error.what());
  after(5s, [this] { stop(); });
}

}  // namespace henge
