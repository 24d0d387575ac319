#include "ingest/tranquility/yaml.hpp"

#include <sstream>

#include <re2/re2.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "base/json_reader.hpp"
#include "base/json_writer.hpp"
#include "ingest/format/text_lines.hpp"

namespace henge {
namespace {

[[noreturn]] void rejectYaml(const YAML::Mark& place, std::string_view problem) {
  fail(ErrorKind::InvalidInput, "Line {}, column {}: {}", place.line + 1, place.column + 1, problem);
}

constexpr std::size_t kMaxYamlValues = 1'000'000;

[[noreturn]] void rejectAsTooDeep(const YAML::Mark& place) {
  rejectYaml(place, fmt::format("it nests deeper than the limit of {} levels", JsonDocument::kMaxDepth));
}

[[noreturn]] void rejectAsTooLarge(const YAML::Mark& place) {
  rejectYaml(place, fmt::format("with its aliases, the file is past the limit of {} MiB or {} values",
                                kMaxYamlBytes / kMiB, kMaxYamlValues));
}

/// The library knows no CR alone as a line end, and lets a quote that is never closed run to the end of the
/// text, unless a document's end stands in its way.
std::string forYamlLibrary(std::string_view text) {
  std::string lines;
  for (int number = 1; !text.empty(); ++number) {
    const auto line = takeLine(text);
    if (!isUtf8(line) || line.find('\0') != std::string_view::npos) {
      fail(ErrorKind::InvalidInput, "Line {} is not UTF-8; save the file as UTF-8", number);
    }
    lines.append(line).append("\n");
  }
  return lines + "...\n";
}

/// YAML::Load stops at the end of the first document, which one misplaced brace can bring about. And its
/// tree takes hundreds of bytes for each value, so those are counted before it is built.
class DocumentGuard final : public YAML::EventHandler {
  using Mark = YAML::Mark;
  using Anchor = YAML::anchor_t;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(const Mark& place) override {
    if (std::exchange(hasBegun_, true)) {
      rejectYaml(place, "more follows the end of the config; check the braces or the indentation before it");
    }
  }
  void OnDocumentEnd() override {}
  void OnNull(const Mark& place, Anchor /*anchor*/) override { count(place); }
  void OnAlias(const Mark& place, Anchor /*anchor*/) override { count(place); }
  void OnScalar(const Mark& place, const std::string& /*tag*/, Anchor /*anchor*/,
                const std::string& /*text*/) override {
    count(place);
  }
  void OnSequenceStart(const Mark& place, const std::string& /*tag*/, Anchor /*anchor*/,
                       Style /*style*/) override {
    enter(place);
  }
  void OnSequenceEnd() override { --depth_; }
  void OnMapStart(const Mark& place, const std::string& /*tag*/, Anchor /*anchor*/,
                  Style /*style*/) override {
    enter(place);
  }
  void OnMapEnd() override { --depth_; }

  void count(const Mark& place) {
    if (++values_ > kMaxYamlValues) {
      rejectAsTooLarge(place);
    }
  }

  void enter(const Mark& place) {
    count(place);
    if (++depth_ > JsonDocument::kMaxDepth) {
      rejectAsTooDeep(place);
    }
  }

  std::size_t values_ = 0;
  std::size_t depth_ = 0;
  bool hasBegun_ = false;
};

YAML::Node loadOnlyDocument(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (DocumentGuard guard; parser.HandleNextDocument(guard);) {
  }
  return YAML::Load(text);
}

std::string describeYamlError(const std::string& message) {
  if (message == YAML::ErrorMsg::DOC_IN_SCALAR) {
    return "a quote before this is never closed";
  }
  const bool isInBrackets =
      message == YAML::ErrorMsg::END_OF_MAP_FLOW || message == YAML::ErrorMsg::END_OF_SEQ_FLOW;
  return isInBrackets ? "a comma, a quote or a closing bracket is missing here or before" : excerpt(message);
}

/// The library often stumbles a line or two after a slip, and names only the symptom. The lines are not
/// quoted, since they may hold secrets.
std::string describeSlipNear(std::string_view text, const YAML::Mark& place) {
  constexpr int kLinesBack = 2;
  static const std::array<std::pair<RE2, std::string_view>, 4> kSlips{
      {{"^```", "is a Markdown fence"},
       {R"((^|\s)(//|/\*))", "has a comment that does not begin with #"},
       {R"(^ *\t\s*[\w-])", "is indented with a tab, where YAML needs spaces"},
       {R"(\x{A0})", "has a no-break space"}}};
  for (int number = 0; !text.empty() && number <= place.line; ++number) {
    const auto line = takeLine(text);
    for (const auto& [pattern, slip] : kSlips) {
      if (number + kLinesBack >= place.line && RE2::PartialMatch({line.data(), line.size()}, pattern)) {
        return fmt::format(". Line {} {}", number + 1, slip);
      }
    }
  }
  return "";
}

class YamlConverter {
 public:
  void write(const YAML::Node& node, std::size_t depth) {
    count(node, depth);
    if (node.IsMap()) {
      out_.beginObject();
      writeMembers(node, depth + 1);
      out_.endObject();
    } else if (node.IsSequence()) {
      out_.beginArray();
      for (const auto& item : node) {
        write(item, depth + 1);
      }
      out_.endArray();
    } else if (node.IsScalar()) {
      writeScalar(node);
    } else {
      out_.null();
    }
  }

  std::string take() { return out_.take(); }

 private:
  /// An alias may stand within what it names, or multiply it.
  void count(const YAML::Node& node, std::size_t depth) {
    if (depth >= JsonDocument::kMaxDepth) {
      rejectAsTooDeep(node.Mark());
    }
    if (++nodes_ > kMaxYamlValues || out_.size() > kMaxYamlBytes) {
      rejectAsTooLarge(node.Mark());
    }
  }

  static bool isMerge(const YAML::Node& key) { return key.Scalar() == "<<" && isPlain(key); }
  static bool isPlain(const YAML::Node& scalar) { return scalar.Tag() == "?"; }

  /// Merged members come first, since JSON's reader keeps the last of a name.
  void writeMembers(const YAML::Node& map, std::size_t depth) {
    for (const auto& member : map) {
      if (isMerge(member.first)) {
        writeMerged(member.second, depth + 1);
      }
    }
    for (const auto& member : map) {
      if (!member.first.IsScalar()) {
        rejectYaml(member.first.Mark(), "a key must be a text; is a name missing, or a brace too many?");
      }
      if (member.first.Scalar().find("\u00A0") != std::string::npos) {
        rejectYaml(member.first.Mark(), "a key has a no-break space in or before it; use plain spaces");
      }
      if (!isMerge(member.first)) {
        out_.key(member.first.Scalar());
        write(member.second, depth);
      }
    }
  }

  void writeMerged(const YAML::Node& source, std::size_t depth) {
    count(source, depth);
    if (source.IsMap()) {
      writeMembers(source, depth);
      return;
    }
    if (!source.IsSequence()) {
      rejectYaml(source.Mark(), "<< takes a map or a list of maps");
    }
    for (auto left = source.size(); left > 0; --left) {
      writeMerged(source[left - 1], depth + 1);
    }
  }

  /// Booleans are those of YAML 1.1, which Tranquility follows.
  void writeScalar(const YAML::Node& scalar) {
    static const RE2 kNumber(R"(-?(0|[1-9]\d{0,17})(\.\d+)?)");
    static const RE2 kTrue("true|True|TRUE|yes|Yes|YES|on|On|ON");
    static const RE2 kFalse("false|False|FALSE|no|No|NO|off|Off|OFF");
    const auto& text = scalar.Scalar();
    if (isPlain(scalar) && RE2::FullMatch(text, kNumber)) {
      out_.token(text);
    } else if (isPlain(scalar) && (RE2::FullMatch(text, kTrue) || RE2::FullMatch(text, kFalse))) {
      out_.flag(RE2::FullMatch(text, kTrue));
    } else {
      out_.text(text);
    }
  }

  JsonWriter out_;
  std::size_t nodes_ = 0;
};

}  // namespace

std::string yamlToJson(const std::string& text) {
  if (text.size() > kMaxYamlBytes) {
    fail(ErrorKind::InvalidInput, "It is larger than the limit of {} MiB", kMaxYamlBytes / kMiB);
  }
  // The library refuses the pair of escapes with which JSON's writers spell a character such as an emoji.
  if (attempt([&] { return JsonDocument(text); }).ok()) {
    return text;
  }
  try {
    const auto root = loadOnlyDocument(forYamlLibrary(text));
    if (!root.IsMap()) {
      fail(ErrorKind::InvalidInput, "It must be a YAML or JSON map, with dataSources and properties");
    }
    YamlConverter converter;
    converter.write(root, 0);
    return converter.take();
  } catch (const YAML::Exception& problem) {
    rejectYaml(problem.mark, "not valid YAML or JSON: " + describeYamlError(problem.msg) +
                                 describeSlipNear(text, problem.mark));
  }
}

}  // namespace henge
