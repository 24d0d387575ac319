// Logs a leader's counts once in each tuningConfig.logCountsPeriod, from its first event on.
#pragma once

#include "actors/stream/peon_setting.hpp"
#include "ingest/stream/event_counts.hpp"

namespace henge {

class CountsLog {
 public:
  explicit CountsLog(const PeonSetting& setting) : setting_(setting) {}
  CountsLog(const CountsLog&) = delete;
  CountsLog& operator=(const CountsLog&) = delete;
  /// Also when the node stops, or the leader is replaced.
  ~CountsLog() { flush(); }

  void add(std::span<const ParsedBatch> batches) {
    if (setting_.spec->countsPeriod == 0ms) {
      return;
    }
    for (const auto& batch : batches) {
      if (counts_.empty()) {
        schedule();
      }
      const auto& topic = batch.partition.topic;
      counts_.add(topic.empty() ? "/v1/post/" + setting_.order.stream.datasource : topic, batch.rows);
    }
  }

  /// For a leader that is about to end.
  void flush() {
    if (counts_.hasNews()) {
      write();
    }
  }

 private:
  void schedule() {
    setting_.peon.after(setting_.spec->countsPeriod, [this] {
      write();
      schedule();
    });
  }

  void write() {
    log::info("Flushed {} pending messages of supervisor [{}]", counts_.takeText(), setting_.name());
  }

  const PeonSetting& setting_;
  EventCounts counts_;
};

}  // namespace henge
