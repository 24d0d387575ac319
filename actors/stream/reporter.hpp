// Keeps a leader's coordinator informed: at once when something has happened, and otherwise as seldom as the
// report allows, so that an idle stream costs next to nothing.
#pragma once

#include "actors/stream/peon_setting.hpp"

namespace henge {

class Reporter {
 public:
  using Obey = std::function<void(const ReportStream& report, const StreamDirective& directive)>;

  Reporter(const PeonSetting& setting, std::function<ReportStream()> compose, Obey obey)
      : setting_(setting), compose_(std::move(compose)), obey_(std::move(obey)) {}

  /// If one is under way, another follows it.
  void report();
  /// Gives up on one that is under way, whose coordinator may be frozen.
  void reportAnew();

 private:
  const PeonSetting& setting_;
  std::function<ReportStream()> compose_;
  Obey obey_;
  bool isUnderWay_ = false;
  bool hasNews_ = false;
  /// Counts the reports, so that only the last one's answer is heeded.
  std::uint64_t reports_ = 0;
  Ticket timer_;
};

}  // namespace henge
