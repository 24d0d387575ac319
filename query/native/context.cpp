#include "query/native/context.hpp"

namespace henge::native {

void refuseUnsupportedOptions(const JsonField& context) {
  context["bySegment"].refuseIfSet();
  context["realtimeSegmentsMode"].allowOnly({"include"});
  context["realtimeSegmentsOnly"].refuseIfSet();
}

Millis readTimeout(const JsonField& context) {
  constexpr Millis kDefault = 5min;
  constexpr Millis kLongest = 24h;
  const Millis timeout(context["timeout"].integerOr(kDefault.count(), 0));
  // Zero is Druid's way to ask for no timeout.
  return timeout == 0ms ? kLongest : std::min(timeout, kLongest);
}

QueryOptions readOptions(const JsonField& context) {
  QueryOptions options{.priority = context["priority"].integerOr(0, INT64_MIN)};
  if (const auto bytes = context["spillAfterBytes"]; bytes.present()) {
    options.spillAfterBytes = bytes.integer(0);
  }
  const auto use = context["useCache"];
  const auto populate = context["populateCache"];
  const bool asksForSegmentCache = use.flagOr(false) || populate.flagOr(false);
  options.segmentCache = {use.flagOr(asksForSegmentCache), populate.flagOr(asksForSegmentCache)};
  // Druid's result cache is off unless configured, so its users expect these two to turn all caching off.
  options.resultCache = {context["useResultLevelCache"].flagOr(use.flagOr(true)),
                         context["populateResultLevelCache"].flagOr(populate.flagOr(true))};
  return options;
}

}  // namespace henge::native
