#include "apps/repl/terminal/line_editor.hpp"

#include <cwchar>
#include <iostream>

#include <histedit.h>
#include <termios.h>

#include "apps/client/terminal.hpp"
#include "apps/repl/terminal/standard_input.hpp"
#include "base/text.hpp"

namespace henge::repl {
namespace {

constexpr int kHistoryEntries = 1000;
constexpr std::size_t kMostWordsListed = 100;

using HistoryPointer = std::unique_ptr<History, void (*)(History*)>;

HistoryPointer loadHistory(const std::string& file) {
  HistoryPointer entries(history_init(), history_end);
  HistEvent event{};
  history(entries.get(), &event, H_SETSIZE, kHistoryEntries);
  history(entries.get(), &event, H_SETUNIQUE, 1);
  history(entries.get(), &event, H_LOAD, file.c_str());
  return entries;
}

bool mayHoldSecret(std::string_view statement) {
  const auto has = [text = lowerCase(statement)](const char* word) {
    return text.find(word) != std::string::npos;
  };
  return std::ranges::any_of(std::array{"password", "secret", "token", "jaas", "authorization", "ssl.key"},
                             has);
}

std::string commonStartOf(const std::vector<std::string>& words) {
  auto start = words.front();
  for (const auto& word : words) {
    start.erase(std::ranges::mismatch(start, word).in1, start.end());
  }
  return textOf(start).text;
}

void listWords(const std::vector<std::string>& words) {
  std::string all;
  for (std::size_t at = 0; at < std::min(words.size(), kMostWordsListed); ++at) {
    all += words[at] + "  ";
  }
  all += words.size() > kMostWordsListed ? fmt::format("and {} more", words.size() - kMostWordsListed) : "";
  std::cerr << '\n';
  const auto columns = client::terminalColumns(STDERR_FILENO);
  for (const auto line : client::wrapped(all, columns == 0 ? SIZE_MAX : columns)) {
    std::cerr << trim(line) << '\n';
  }
}

}  // namespace

struct LineEditor::State {
  static State& of(EditLine* line) {
    void* state = nullptr;
    el_get(line, EL_CLIENTDATA, &state);
    return *static_cast<State*>(state);
  }

  static char* givePrompt(EditLine* line) { return of(line).prompt.data(); }

  /// libedit would learn of a new size, and of a shell that has had the terminal, by taking over all signals.
  static void followTerminal(EditLine* line) {
    termios modes{};
    const bool wasTaken = tcgetattr(STDIN_FILENO, &modes) == 0 && (modes.c_lflag & ICANON) != 0;
    const auto columns = client::terminalColumns(STDIN_FILENO);
    if (std::exchange(of(line).columns, columns) != columns || wasTaken) {
      el_set(line, EL_PREP_TERM, 0);
      el_set(line, EL_PREP_TERM, 1);
      el_resize(line);
      std::cerr << "\r\x1b[K";
      el_set(line, EL_REFRESH);
    }
  }

  /// In place of libedit's own, which no signal on another thread would end.
  static int readCharacter(EditLine* line, wchar_t* character) {
    std::mbstate_t shift{};
    for (;;) {
      char byte = 0;
      auto count = attempt(
          [&] { return readInput({&byte, 1}, of(line).cancellation, [line] { followTerminal(line); }); });
      if (!count.ok() || count.value() == 0) {
        return count.ok() ? 0 : -1;
      }
      // NOLINTNEXTLINE(concurrency-mt-unsafe): it is given a state of its own.
      const auto used = std::mbrtowc(character, &byte, 1, &shift);
      if (used <= 1) {
        return 1;
      }
      shift = used == SIZE_MAX ? std::mbstate_t() : shift;
    }
  }

  static unsigned char completeWord(EditLine* line, int /*key*/) {
    const auto* info = el_line(line);
    const std::string typed(info->buffer, info->cursor);
    // Nobody types on so soon, so it is a tab of pasted text.
    if (hasInputWithin(0)) {
      el_insertstr(line, "\t");
      return CC_REFRESH;
    }
    const auto [typedBytes, words] = of(line).completer(typed);
    if (words.empty()) {
      return CC_REFRESH_BEEP;
    }
    auto start = commonStartOf(words);
    if (words.size() > 1 && start.size() <= typedBytes) {
      listWords(words);
      return CC_REDISPLAY;
    }
    start += words.size() == 1 && !start.ends_with('/') && !start.ends_with('=') ? " " : "";
    const auto beginsCharacter = [](char byte) { return (byte & 0xC0) != 0x80; };
    el_deletestr(line,
                 static_cast<int>(std::count_if(typed.end() - typedBytes, typed.end(), beginsCharacter)));
    el_insertstr(line, start.c_str());
    return CC_REFRESH;
  }

  std::string historyFile;
  Completer completer;
  HistoryPointer entries = loadHistory(historyFile);
  /// Draws on standard error, so that standard output has only values.
  std::unique_ptr<EditLine, void (*)(EditLine*)> line{el_init("henge", stdin, stderr, stderr), el_end};
  std::string prompt{};
  std::size_t columns = 0;
  std::stop_token cancellation{};
};

LineEditor::LineEditor(std::string historyFile, Completer completer)
    : state_(std::make_unique<State>(std::move(historyFile), std::move(completer))) {
  auto* line = state_->line.get();
  el_set(line, EL_CLIENTDATA, state_.get());
  el_set(line, EL_EDITOR, "emacs");
  el_set(line, EL_PROMPT, &State::givePrompt);
  el_set(line, EL_GETCFN, &State::readCharacter);
  el_set(line, EL_HIST, history, state_->entries.get());
  el_set(line, EL_ADDFN, "complete", "Complete the word", &State::completeWord);
  for (const auto& [key, action] : {std::pair("^I", "complete"),
                                    {"^R", "em-inc-search-prev"},
                                    {"^W", "ed-delete-prev-word"},
                                    {"\\e[3~", "ed-delete-next-char"},
                                    {"\\e[1~", "ed-move-to-beg"},
                                    {"\\e[4~", "ed-move-to-end"},
                                    {"\\e[1;5C", "em-next-word"},
                                    {"\\e[1;5D", "ed-prev-word"}}) {
    el_set(line, EL_BIND, key, action, nullptr);
  }
  el_source(line, nullptr);
  // From now on, since a terminal's own editing would cut short a long line that is pasted ahead.
  el_set(line, EL_PREP_TERM, 1);
}

LineEditor::~LineEditor() = default;

std::optional<std::string> LineEditor::read(std::string prompt, std::stop_token cancellation) {
  state_->prompt = std::move(prompt);
  state_->cancellation = std::move(cancellation);
  auto* line = state_->line.get();
  state_->columns = client::terminalColumns(STDIN_FILENO);
  el_resize(line);
  int count = 0;
  const char* text = el_gets(line, &count);
  el_set(line, EL_PREP_TERM, 1);
  if (text != nullptr && count > 0) {
    return text;
  }
  if (state_->cancellation.stop_requested()) {
    fail(ErrorKind::Cancelled, "Cancelled");
  }
  return std::nullopt;
}

void LineEditor::remember(std::string_view statement) {
  const std::string entry(trim(statement));
  if (entry.empty()) {
    return;
  }
  HistEvent event{};
  history(state_->entries.get(), &event, H_ENTER, entry.c_str());
  if (!state_->historyFile.empty() && !statement.starts_with(' ') && !mayHoldSecret(entry)) {
    // Read again, since another REPL may have added to it.
    const auto stored = loadHistory(state_->historyFile);
    history(stored.get(), &event, H_ENTER, entry.c_str());
    history(stored.get(), &event, H_SAVE, state_->historyFile.c_str());
  }
}

}  // namespace henge::repl
