#include "apps/http/monitoring/metrics/metrics.hpp"

#include <array>

#include <fmt/format.h>

#include "base/iso_time.hpp"
#include "base/json_writer.hpp"

namespace henge::http {
namespace {

std::string escapedLabel(std::string_view value) {
  std::string escaped;
  for (const char letter : value) {
    if (letter == '\n' || letter == '\\' || letter == '"') {
      escaped += '\\';
    }
    escaped += letter == '\n' ? 'n' : letter;
  }
  return escaped;
}

}  // namespace

void Metrics::add(const Metric& metric, Labels labels, double value, std::string_view suffix) {
  auto& family = families_[metric.name];
  family.metric = metric;
  const auto [place, isNew] = family.places.emplace(Series(suffix, std::move(labels)), family.samples.size());
  if (isNew) {
    family.samples.emplace_back(place->first, 0);
  }
  family.samples[place->second].second += value;
}

std::string Metrics::text() const {
  constexpr std::array kTypes{"counter", "gauge", "histogram"};
  std::string text;
  for (const auto& [name, family] : families_) {
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, family.metric.help,
                        kTypes.at(static_cast<std::size_t>(family.metric.type)));
    for (const auto& [series, value] : family.samples) {
      std::string labels;
      for (const auto& [label, content] : series.second) {
        labels += fmt::format(R"({}{}="{}")", labels.empty() ? '{' : ',', label, escapedLabel(content));
      }
      text += fmt::format("{}{}{}{} {}\n", name, series.first, labels, labels.empty() ? "" : "}", value);
    }
  }
  return text;
}

std::vector<std::string> Metrics::events(Timestamp time, std::string_view node) const {
  const auto timeText = formatTime(time);
  std::vector<std::string> events;
  for (const auto& [name, family] : families_) {
    for (const auto& [series, value] : family.samples) {
      JsonWriter out;
      out.beginObject().key("time").text(timeText).key("node").text(node);
      out.key("metric").text(fmt::format("{}{}", name, series.first)).key("value").floating(value);
      for (const auto& [label, content] : series.second) {
        out.key(label).text(content);
      }
      events.push_back(out.endObject().take());
    }
  }
  return events;
}

}  // namespace henge::http
