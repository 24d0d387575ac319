#include "ingest/sample/proposal.hpp"

#include "base/json_copy.hpp"
#include "base/text.hpp"
#include "ingest/parse/row_builder.hpp"
#include "ingest/sample/format_guess.hpp"
#include "ingest/sample/sample_reading.hpp"
#include "ingest/sample/schema_guess.hpp"
#include "ingest/spec/specs.hpp"
#include "ingest/task/secrets.hpp"

namespace henge {
namespace {

constexpr Millis kProposalTime = 60s;
constexpr Millis kTopicWait = 10s;
constexpr std::size_t kMaxMessageBytes = 8 * kMiB;
/// For the kept values of a profile, and the messages.
constexpr std::size_t kProposalBytes = 16 * kMiB;

/// What differs between files and a topic.
struct ProposalInput {
  FormatUse use;
  std::string datasource;
  /// The members of an ioConfig that name the input, each as JSON.
  std::map<std::string, std::string> settings;
  std::function<FormatGuess(Ambiguities&)> guessFormat;
  /// Says whether it gave all of the input.
  std::function<bool(const InputFormat&, const std::string& timeField, EventRecorder&)> read;
};

/// "/data/Page Views.2024.csv.gz" gives "Page Views".
std::string datasourceNamedAfter(std::string_view file) {
  file = file.substr(0, file.find('?'));
  file.remove_prefix(file.find_last_of("/\\") + 1);
  auto name = excerpt(trim(file.substr(0, std::min<std::size_t>(file.find('.'), 200))));
  std::erase_if(name, [](unsigned char letter) { return std::iscntrl(letter) != 0; });
  return name.empty() || name == "inline data" ? "events" : name;
}

ProposalInput inputOfFiles(const std::vector<InputFile>& files, const WorkContext& work) {
  return {FormatUse::Files,
          datasourceNamedAfter(files.at(0).name),
          {{"type", R"("index_parallel")"}, {"appendToExisting", "false"}},
          [files](Ambiguities& ambiguities) { return guessFormatOfFiles(files, ambiguities); },
          [files, work](const InputFormat& format, const std::string& timeField, EventRecorder& recorder) {
            return sampleFiles(files, format, {work, timeField}, recorder);
          }};
}

ProposalInput inputOfTopic(const KafkaConnector& connect, KafkaSource source, const WorkContext& work) {
  source.startsAtEarliest = true;
  const auto& topic = source.topic;
  const auto messages = std::make_shared<std::vector<std::string>>();
  auto waiting = work;
  waiting.deadline = work.clock.steady() + kTopicWait;
  std::size_t bytes = 0;
  sampleTopic(connect, source, waiting, [&](std::string_view message, const EventPlace& /*place*/) {
    if (!message.empty()) {
      bytes += messages->emplace_back(message).size();
    }
    return messages->size() < Profile::kMaxEvents && bytes < kMaxMessageBytes;
  });
  if (messages->empty()) {
    fail(ErrorKind::InvalidInput, "Topic [{}] has no messages to go by", topic);
  }
  return {FormatUse::Messages,
          topic,
          {{"type", R"("kafka")"}, {"topic", JsonWriter().text(topic).take()}, {"useEarliestOffset", "true"}},
          [messages](Ambiguities& ambiguities) { return guessFormatOfMessages(*messages, ambiguities); },
          [messages, work](const InputFormat& format, const std::string& timeField, EventRecorder& recorder) {
            const auto parse = format.readMessages(recorder, {work, timeField});
            for (std::int64_t number = 1; const auto& message : *messages) {
              work.throwIfStopped();
              const auto padded = message + std::string(kInputPadding, ' ');
              parse({padded.data(), message.size()}, {"sampled message", number++});
            }
            return false;
          }};
}

class Proposal {
 public:
  /// `request` may state the dataSource and the inputFormat.
  Proposal(ProposalInput input, const JsonField& request) : input_(std::move(input)) {
    if (request["dataSource"].present()) {
      input_.datasource = readName(request["dataSource"]);
    }
    if (request["inputFormat"].present()) {
      profileWith(request["inputFormat"], copyJson(request["inputFormat"]));
      for (const auto& [name, path] : profile_.paths) {
        profile_.unflattened.insert(name);
      }
    } else {
      profileWithGuess();
    }
    if (profile_.fields.empty()) {
      fail(ErrorKind::InvalidInput, "The input has no event that can be read{}",
           profile_.firstRejection.empty() ? "" : ". " + profile_.firstRejection);
    }
    schema_ = guessDataSchema(input_.datasource, profile_, traits_, ambiguities_);
    rehearse();
  }

  [[nodiscard]] std::string json() const {
    JsonWriter out;
    out.beginObject().key("spec").beginObject().key("type").token(input_.settings.at("type"));
    out.key("spec").beginObject().key("dataSchema").token(schema_).key("ioConfig").beginObject();
    for (const auto& [name, value] : input_.settings) {
      out.key(name).token(value);
    }
    out.endObject().endObject().endObject().key("rowsSampled").count(profile_.events);
    out.key("ambiguities").beginArray();
    for (const auto& [setting, message, alternatives] : ambiguities_) {
      out.beginObject()
          .key("setting")
          .text(setting)
          .key("message")
          .text(message)
          .key("alternatives")
          .texts(alternatives)
          .endObject();
    }
    return out.endArray().endObject().take();
  }

 private:
  void profileWith(const JsonField& format, std::string json) {
    profile_ = {};
    EventRecorder recorder([&](const RecordedEvent& event) { return profile_.add(event); });
    format_ = readInputFormat(format, input_.use);
    traits_.isWhole = input_.read(*format_, "", recorder);
    input_.settings["inputFormat"] = std::move(json);
  }

  /// Reads the input again if it has nested values, now with a path to each.
  void profileWithGuess() {
    auto guess = input_.guessFormat(ambiguities_);
    traits_.mayPartThousandsByPoints = guess.delimiter == ";" && guess.decimalSeparator.empty();
    profileWith(JsonDocument(guess.json()).root(), guess.json());
    if (!profile_.paths.empty()) {
      guess.paths = std::move(profile_.paths);
      auto unflattened = std::move(profile_.unflattened);
      profileWith(JsonDocument(guess.json()).root(), guess.json());
      profile_.unflattened = std::move(unflattened);
    }
  }

  /// Reads the sample as the load would, since the schema was chosen from only some of its values.
  void rehearse() {
    const auto schema = readDataSchema(JsonDocument(schema_).root());
    RowBuilder rows(schema, [](const Table& /*rows*/) {});
    std::size_t events = 0;
    EventRecorder recorder([&](const RecordedEvent& event) {
      event.replay(rows);
      return ++events < profile_.events;
    });
    input_.read(*format_, schema.timestamp.field, recorder);
    if (const auto report = rows.finish(); !report.samples.empty()) {
      const auto& first = report.samples[0];
      ambiguities_.push_back(
          {"tuningConfig.maxParseExceptions",
           fmt::format("Of {}, {} would be left out and {} kept with an error. At {}: {}",
                       counted(events, "row"), report.unparseable, report.processedWithError,
                       excerpt(first.place, kKiB), first.problem)});
    }
  }

  ProposalInput input_;
  InputFormatPtr format_;
  Profile profile_;
  SampleTraits traits_;
  Ambiguities ambiguities_;
  std::string schema_;
};

Reservation beginProposal(WorkContext& work) {
  work.deadline = work.clock.steady() + kProposalTime;
  return {work.memory, "Proposing a spec", kProposalBytes};
}

}  // namespace

std::string proposeSpec(std::string_view request, IngestContext context,
                        const KafkaConnector& connectToKafka) {
  const auto memory = beginProposal(context.work);
  const JsonDocument document(request);
  const auto root = document.root();
  const bool isTopic = root["topic"].present();
  if (isTopic == root["inputSource"].present()) {
    fail(ErrorKind::InvalidInput,
         "Give either an inputSource, or a topic and its consumerProperties. To send a file as the body, add "
         "?file=NAME");
  }
  auto input = isTopic ? inputOfTopic(connectToKafka, readKafkaSource(root), context.work)
                       : inputOfFiles(readInputSource(root["inputSource"])(context), context.work);
  const auto* key = isTopic ? "consumerProperties" : "inputSource";
  input.settings[key] = isTopic ? specWithoutSecrets(copyJson(root[key])) : copyJson(root[key]);
  return Proposal(std::move(input), root).json();
}

std::string proposeSpecForFile(const std::string& name, std::string bytes, IngestContext context) {
  const auto memory = beginProposal(context.work);
  auto file = inlineFile(std::move(bytes));
  file.name = excerpt(name, kKiB);
  return Proposal(inputOfFiles({file}, context.work), {nullptr, ""}).json();
}

}  // namespace henge
