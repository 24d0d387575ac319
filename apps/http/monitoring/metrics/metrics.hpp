// A node's figures at one moment, and the forms that they are given in.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace henge::http {

/// Its texts are literals.
struct Metric {
  enum class Type : std::uint8_t { Counter, Gauge, Histogram };

  std::string_view name;
  Type type;
  std::string_view help;
};

class Metrics {
 public:
  /// The names are literals.
  using Labels = std::vector<std::pair<std::string_view, std::string>>;

  /// Adds to the series that has these labels, if there is one. `suffix` is a literal, for a histogram.
  void add(const Metric& metric, Labels labels, double value, std::string_view suffix = "");

  /// The two must have no metric in common.
  void take(Metrics other) { families_.merge(other.families_); }

  /// In Prometheus's text format.
  [[nodiscard]] std::string text() const;
  /// A JSON object for each series.
  [[nodiscard]] std::vector<std::string> events(Timestamp time, std::string_view node) const;

 private:
  using Series = std::pair<std::string_view, Labels>;

  struct Family {
    Metric metric{};
    /// In the order of their first mention, which keeps a histogram's buckets in theirs.
    std::vector<std::pair<Series, double>> samples{};
    std::map<Series, std::size_t> places{};
  };

  std::map<std::string_view, Family> families_;
};

}  // namespace henge::http
