#include "apps/repl/terminal/completion.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "actors/node/directory.hpp"
#include "apps/client/terminal.hpp"
#include "apps/repl/commands/command.hpp"
#include "apps/repl/forms/message_forms.hpp"
#include "apps/repl/forms/traits.hpp"
#include "apps/repl/language/scanner.hpp"
#include "apps/repl/language/script.hpp"
#include "base/text.hpp"

namespace henge::repl {
namespace {

using Words = std::vector<std::string>;

constexpr Millis kCompletionPatience = 3s;

Words split(std::string_view text, const char* separators) {
  Words words;
  boost::split(words, text, boost::is_any_of(separators));
  std::erase(words, "");
  return words;
}

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

bool isSql(const Words& words) {
  return !words.empty() && (beginsSql(words.front()) || lowerCase(words.front()) == "sql");
}

/// Of the innermost command that is still open.
Words wordsOfCommandIn(std::string_view text) {
  std::vector<std::size_t> starts{0};
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(') {
      starts.push_back(at + 1);
    } else if (text[at] == ')' && starts.size() > 1) {
      starts.pop_back();
    } else if (text[at] == ';') {
      starts = {at + 1};
    }
  }
  Words words;
  for (const auto start : starts) {
    words = split(text.substr(start), " \t\n");
    if (words.size() >= 3 && words[0] == "let") {
      words.erase(words.begin(), words.begin() + 3);
    }
    if (!words.empty() && (words[0] == "fails" || words[0] == "print")) {
      words.erase(words.begin());
    }
    if (isSql(words)) {
      break;
    }
  }
  return words;
}

Words textsOf(const Json& list) {
  Words texts;
  std::ranges::transform(list.items, std::back_inserter(texts), &Json::plain);
  return texts;
}

Schemas schemasIn(const Cluster& cluster, std::optional<std::set<std::string>> wanted) {
  return cluster
      .ask(cluster.find(&NodeInfo::broker), DescribeDatasources{std::move(wanted), kCompletionPatience})
      .datasources;
}

Words sqlWords(const Cluster& cluster) {
  auto words = split(
      "SELECT FROM WHERE GROUP ORDER HAVING LIMIT DISTINCT BETWEEN JOIN INTERVAL TIMESTAMP CURRENT_TIMESTAMP "
      "TIME_FLOOR INSERT REPLACE PARTITIONED EXPLAIN INFORMATION_SCHEMA",
      " ");
  for (const auto& [name, schema] : schemasIn(cluster, std::nullopt)) {
    words.push_back(name);
    for (const auto& column : schema) {
      words.push_back(column.name);
    }
  }
  return words;
}

Words filesBeginning(const std::string& typed) {
  const auto folder = typed.substr(0, typed.rfind('/') + 1);
  Words files;
  std::error_code unreadable;
  for (const auto& entry :
       std::filesystem::directory_iterator(folder.empty() ? "." : withHomeFolder(folder), unreadable)) {
    files.push_back(folder + entry.path().filename().string() + (entry.is_directory(unreadable) ? "/" : ""));
  }
  return files;
}

Words helpSubjects() {
  auto subjects = commandNames();
  append(subjects, messageNames());
  for (const auto& [name, fields] : messageTypes()) {
    subjects.push_back(name);
  }
  return subjects;
}

Words fieldWords(const std::string& message, const std::string& typed, const Cluster& cluster) {
  Words words;
  const auto* form = findMessage(message);
  for (const auto& field : form != nullptr ? form->fields : std::vector<FieldForm>()) {
    const auto start = field.name + "=";
    if (!typed.starts_with(start)) {
      words.push_back(start);
    } else if (field.type == "actor" || field.type.find('|') != std::string::npos) {
      const auto choices = field.type.substr(0, field.type.find(' '));
      for (const auto& value :
           field.type == "actor" ? ActorList(cluster).shortestNames() : split(choices, "|")) {
        words.push_back(start + value);
      }
    }
  }
  return words;
}

Words wordsFromCluster(std::string_view slot, const Words& earlier, const std::string& typed,
                       const Cluster& cluster) {
  Words words;
  if (slot == "ACTOR") {
    const ActorList actors(cluster);
    std::ranges::transform(actors.all(), std::back_inserter(words), &NamedActor::name);
    return typed.find('@') == std::string::npos ? actors.shortestNames() : words;
  }
  if (slot == "MESSAGE") {
    const auto actor = ActorList(cluster).find(earlier.back());
    return messageNames(&actor);
  }
  if (slot == "NODE") {
    std::ranges::transform(cluster.directory().nodes, std::back_inserter(words),
                           [](const auto& node) { return nameOf(node); });
  } else if (slot == "DATASOURCE") {
    for (const auto& [name, schema] : schemasIn(cluster, std::set<std::string>())) {
      words.push_back(name);
    }
  } else if (slot == "TASK") {
    words = textsOf(memberOf(cluster.call("GET", "/druid/indexer/v1/tasks"), textOf("id")));
  } else if (slot == "SUPERVISOR") {
    words = textsOf(cluster.call("GET", "/druid/indexer/v1/supervisor"));
  }
  return words;
}

Words argumentWords(const Command& command, const Words& earlier, const std::string& typed,
                    const Cluster& cluster) {
  if (command.name == "send" && earlier.size() > 2) {
    return fieldWords(earlier[2], typed, cluster);
  }
  const Usage usage(command.usage);
  const auto slot = usage.slotAt(earlier.size() - 1);
  if (slot == "FILE" || slot == "JSON") {
    return filesBeginning(typed);
  }
  if (slot == "SUBJECT") {
    return helpSubjects();
  }
  if (slot == "ROLE") {
    return enumeratorsOf<Role>();
  }
  if (slot.find('|') != std::string_view::npos) {
    return split(slot, "|");
  }
  auto words =
      slot == "TOPIC" ? enumeratorsOf<EventTopic>() : wordsFromCluster(slot, earlier, typed, cluster);
  if (usage.takes(earlier.size() - 1)) {
    append(words, usage.options());
  }
  std::erase(words, "FIELD=");
  return words;
}

/// A name is data, and must not become part of the statement.
std::string spelledSafely(const std::string& word, bool isInSql) {
  const auto isPlain = [&](char letter) {
    return isNameLetter(letter) ||
           (!isInSql && std::string_view("-./:@=~+").find(letter) != std::string_view::npos);
  };
  return std::ranges::all_of(word, isPlain) ? word : sqlQuoted(word, isInSql ? "\"" : "'");
}

}  // namespace

Completion complete(std::string_view typed, const Context& context) {
  const auto earlier = wordsOfCommandIn(typed.substr(0, typed.find_last_of(" \t\n(;") + 1));
  const std::string word(typed.substr(typed.find_last_of(isSql(earlier) ? " \t\n(;,=.<>" : " \t\n(;") + 1));
  Words known;
  const auto gather = [&](const Cluster& cluster) {
    const auto* command = earlier.empty() ? nullptr : findCommand(earlier.front());
    if (earlier.empty()) {
      known = commandNames();
    } else if (isSql(earlier)) {
      known = sqlWords(cluster);
    } else if (command != nullptr && command->run != nullptr) {
      known = argumentWords(*command, earlier, word, cluster);
    }
  };
  Completion completion{word.size()};
  if (word.starts_with('$')) {
    for (const auto& [name, value] : context.session.variables) {
      known.push_back("$" + name);
    }
  } else {
    std::ignore = attempt([&] { context.cluster.within(kCompletionPatience, [] { return ""; }, gather); });
  }
  for (const auto& candidate : std::set(known.begin(), known.end())) {
    if (lowerCase(candidate).starts_with(lowerCase(word)) && client::printable(candidate) == candidate) {
      completion.words.push_back(word.starts_with('$') ? candidate
                                                       : spelledSafely(candidate, isSql(earlier)));
    }
  }
  return completion;
}

}  // namespace henge::repl
