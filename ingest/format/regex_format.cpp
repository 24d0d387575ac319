#include "ingest/format/regex_format.hpp"

#include "ingest/format/cell_writer.hpp"
#include "ingest/format/event_size.hpp"
#include "ingest/format/line_format.hpp"
#include "query/filter/regex.hpp"

namespace henge {
namespace {

/// In a parseSpec the list delimiter is a pattern, which people use to write a bar as \|.
std::string literalOfPattern(const std::string& pattern, const JsonField& field) {
  if (pattern.size() == 2 && pattern[0] == '\\' &&
      std::ispunct(static_cast<unsigned char>(pattern[1])) != 0) {
    return pattern.substr(1);
  }
  if (pattern.size() > 1 && pattern.find_first_of("\\[(|+*?{") != std::string::npos) {
    field.reject("must be plain text or one escaped sign, not a pattern");
  }
  return pattern;
}

class RegexFormat final : public LineFormat {
 public:
  explicit RegexFormat(const JsonField& field)
      : regex_(field["pattern"].parsed(compileRegex)),
        columns_(readColumnNames(field)),
        rule_(readCellRule(field)),
        emptyIsNull_(isParseSpec(field)) {
    const auto groups = static_cast<std::size_t>(regex_->NumberOfCapturingGroups());
    if (groups == 0) {
      field["pattern"].reject("needs a group in parentheses for each column");
    }
    if (isParseSpec(field)) {
      rule_.listDelimiter = literalOfPattern(rule_.listDelimiter, field["listDelimiter"]);
    }
    columns_.resize(columns_.empty() ? groups : std::min(groups, columns_.size()));
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      columns_[at] = columns_[at].empty() ? defaultColumnName(at) : columns_[at];
    }
  }

 private:
  [[nodiscard]] LineParser parseLines(EventSink& sink, const FormatContext& /*context*/) const override {
    return [this, &sink, writer = CellWriter(sink, rule_),
            groups = std::vector<re2::StringPiece>(columns_.size() + 1),
            cells = std::vector<std::string_view>(columns_.size())](std::string_view line,
                                                                    const EventPlace& place) mutable {
      if (!regex_->Match(line, 0, line.size(), RE2::ANCHOR_BOTH, groups.data(), std::ssize(groups))) {
        sink.rejectEvent(place, line, "The pattern does not match the whole line");
        return;
      }
      std::ranges::transform(groups.begin() + 1, groups.end(), cells.begin(), [&](re2::StringPiece group) {
        return emptyIsNull_ && group.empty() ? std::string_view()
                                             : std::string_view(group.data(), group.size());
      });
      if (writer.write(columns_, cells, line)) {
        sink.endEvent(place, line);
      } else {
        sink.rejectEvent(place, line, describeTooManyValues("The line"));
      }
    };
  }

  std::shared_ptr<const RE2> regex_;
  /// One for each of the first groups.
  std::vector<std::string> columns_;
  CellRule rule_;
  /// So in Druid's parseSpec, but not in its inputFormat.
  bool emptyIsNull_;
};

}  // namespace

InputFormatPtr readRegexFormat(const JsonField& field, FormatUse /*use*/) {
  return std::make_shared<RegexFormat>(field);
}

}  // namespace henge
