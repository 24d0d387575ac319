#include "ingest/format/json/json_features.hpp"

#include <algorithm>

#include "ingest/format/text_lines.hpp"

namespace henge {
namespace {

class StrictSpelling {
 public:
  StrictSpelling(std::string_view text, const JsonFeatures& features, bool keepsLines)
      : rest_(text), features_(features), keepsLines_(keepsLines) {}

  std::string write() && {
    while (!rest_.empty()) {
      if (const auto length = commentLength(); length > 0) {
        // The space keeps a CR before the comment from joining the LF.
        for (auto lines = countLineEnds(advance(length)); lines > 0; --lines) {
          json_ += " \n";
        }
        json_ += ' ';
      } else if (startsQuoted()) {
        writeQuoted();
      } else if (isInWord(rest_[0])) {
        writeWord();
      } else {
        writeSign(advance(1)[0]);
      }
    }
    return std::move(json_);
  }

  std::string blankComments() && {
    std::string blanked;
    while (!rest_.empty()) {
      const auto before = rest_;
      if (const auto length = commentLength(); length > 0) {
        blanked.append(advance(length).size(), ' ');
      } else if (!mayCloseComment_) {
        break;
      } else {
        if (startsQuoted()) {
          writeQuoted();
        } else {
          advance(1);
        }
        blanked += before.substr(0, before.size() - rest_.size());
      }
    }
    return blanked;
  }

 private:
  [[nodiscard]] bool startsQuoted() const {
    return rest_[0] == '"' || (rest_[0] == '\'' && features_.singleQuotes);
  }

  static bool isInWord(unsigned char letter) {
    return std::isalnum(letter) != 0 || letter >= 0x80 ||
           std::string_view("_$@+-.").find(letter) != std::string_view::npos;
  }

  std::string_view advance(std::size_t length) {
    return std::exchange(rest_, rest_.substr(length)).substr(0, length);
  }

  std::size_t commentLength() {
    if ((features_.comments && rest_.starts_with("//")) || (features_.hashComments && rest_[0] == '#')) {
      return firstLine(rest_).size();
    }
    if (!features_.comments || !mayCloseComment_ || !rest_.starts_with("/*")) {
      return 0;
    }
    const auto end = rest_.find("*/", 2);
    mayCloseComment_ = end != std::string_view::npos;
    return mayCloseComment_ ? end + 2 : 0;
  }

  void writeQuoted() {
    const char quote = advance(1)[0];
    const auto goesOn = [&] {
      return !rest_.empty() && !(isLineEnd(rest_[0]) && (keepsLines_ || !features_.controlCharacters));
    };
    json_ += '"';
    while (goesOn()) {
      char letter = advance(1)[0];
      if (letter == quote) {
        json_ += '"';
        return;
      }
      if (letter == '\\' && goesOn()) {
        letter = advance(1)[0];
        const bool isJsons = std::string_view("\\/bfnrtu").find(letter) != std::string_view::npos;
        const bool isAllowed =
            features_.anyEscape || letter == '"' || (letter == '\'' && features_.singleQuotes);
        json_ += isJsons || !isAllowed ? "\\" : "";
      }
      if (letter == '"' || (features_.controlCharacters && static_cast<unsigned char>(letter) < ' ')) {
        json_ += fmt::format("\\u{:04x}", static_cast<int>(letter));
      } else {
        json_ += letter;
      }
    }
  }

  void writeWord() {
    const auto word = advance(std::ranges::find_if_not(rest_, isInWord) - rest_.begin());
    const auto magnitude = word.substr(word[0] == '-' || word[0] == '+' ? 1 : 0);
    const bool isNonNumber = magnitude == "NaN" || magnitude == "Infinity" || magnitude == "INF";
    const auto next = rest_.substr(std::min(rest_.size(), rest_.find_first_not_of(" \t")));
    const bool getsQuotes = next.starts_with(':') ? features_.bareNames : features_.nonNumbers && isNonNumber;
    json_.append(getsQuotes ? "\"" : "").append(word).append(getsQuotes ? "\"" : "");
  }

  void writeSign(char sign) {
    if (features_.trailingCommas && (sign == '}' || sign == ']')) {
      if (const auto last = json_.find_last_not_of(" \t\r\n");
          last != std::string::npos && json_[last] == ',') {
        json_[last] = ' ';
      }
    }
    json_ += sign;
  }

  std::string_view rest_;
  const JsonFeatures& features_;
  bool keepsLines_;
  /// Spares a search to the end for each further comment that is not closed.
  bool mayCloseComment_ = true;
  std::string json_;
};

}  // namespace

JsonFeatures readJsonFeatures(const JsonField& field) {
  // Those without a member tune Java's parser, or are always on.
  static const Choices<bool JsonFeatures::*> kFeatures{
      {"ALLOW_COMMENTS", &JsonFeatures::comments},
      {"ALLOW_YAML_COMMENTS", &JsonFeatures::hashComments},
      {"ALLOW_SINGLE_QUOTES", &JsonFeatures::singleQuotes},
      {"ALLOW_UNQUOTED_FIELD_NAMES", &JsonFeatures::bareNames},
      {"ALLOW_UNQUOTED_CONTROL_CHARS", &JsonFeatures::controlCharacters},
      {"ALLOW_BACKSLASH_ESCAPING_ANY_CHARACTER", &JsonFeatures::anyEscape},
      {"ALLOW_NON_NUMERIC_NUMBERS", &JsonFeatures::nonNumbers},
      {"ALLOW_TRAILING_COMMA", &JsonFeatures::trailingCommas},
      {"ALLOW_NUMERIC_LEADING_ZEROS", nullptr},
      {"AUTO_CLOSE_SOURCE", nullptr},
      {"IGNORE_UNDEFINED", nullptr},
      {"INCLUDE_SOURCE_IN_LOCATION", nullptr},
      {"USE_FAST_BIG_NUMBER_PARSER", nullptr},
      {"USE_FAST_DOUBLE_PARSER", nullptr}};
  JsonFeatures features;
  for (const auto& name : field.keys()) {
    const auto known =
        std::ranges::find_if(kFeatures, [&](const auto& entry) { return entry.first == name; });
    if (known == kFeatures.end()) {
      field[name].refuseIfSet();
    } else if (known->second != nullptr) {
      features.*(known->second) = field[name].flagOr(false);
    }
  }
  return features;
}

std::string withBlankComments(std::string_view text, const JsonFeatures& features) {
  return StrictSpelling(text, features, true).blankComments();
}

std::string toStrictJson(std::string_view text, const JsonFeatures& features, bool keepsLines) {
  return StrictSpelling(text, features, keepsLines).write();
}

}  // namespace henge
