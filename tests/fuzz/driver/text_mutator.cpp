#include "tests/fuzz/driver/text_mutator.hpp"

#include <cctype>

namespace henge::fuzz {
namespace {

constexpr char kNumber = '0';
constexpr char kWord = 'a';
/// A word and the round brackets after it.
constexpr char kCall = 'f';
constexpr std::size_t kLongestPiece = 300;

struct Piece {
  /// One of the above, or the mark that opens it.
  char kind;
  std::size_t start;
  std::size_t end;
};

bool isDigit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool isOfWord(char letter) {
  return std::isalpha(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// Quotations are looked into, since JSON holds expressions and SQL holds patterns.
std::vector<Piece> piecesOf(std::string_view text) {
  std::vector<Piece> pieces;
  std::vector<Piece> open;
  for (std::size_t at = 0; at < text.size();) {
    const auto start = at;
    const char first = text[at++];
    const bool isQuote = first == '"' || first == '\'';
    if (isDigit(first) || isOfWord(first)) {
      while (at < text.size() && (isDigit(first) ? isDigit(text[at]) : isOfWord(text[at]))) {
        ++at;
      }
      pieces.push_back({isDigit(first) ? kNumber : kWord, start, at});
    } else if (!open.empty() &&
               (isQuote ? open.back().kind == first : first == ')' || first == ']' || first == '}')) {
      pieces.push_back({open.back().kind, open.back().start, at});
      open.pop_back();
    } else if (first == '(' && !pieces.empty() && pieces.back().kind == kWord && pieces.back().end == start) {
      open.push_back({kCall, pieces.back().start, 0});
    } else if (isQuote || first == '(' || first == '[' || first == '{') {
      open.push_back({first, start, 0});
    }
  }
  return pieces;
}

}  // namespace

TextMutator::TextMutator() {
  pieces_[kNumber] = {"0",
                      "1",
                      "-1",
                      "2",
                      "31",
                      "64",
                      "65536",
                      "999999999",
                      "146140482",
                      "2147483647",
                      "2147483648",
                      "-2147483648",
                      "4294967296",
                      "1e308",
                      "-1e308",
                      "1e-320",
                      "0.5",
                      "1e19",
                      "4611686018427387904",
                      "9223372036854775807",
                      "-9223372036854775808",
                      "-9223372036854775807"};
}

void TextMutator::learn(std::string_view text) {
  for (const auto& [kind, start, end] : piecesOf(text)) {
    if (kind != kNumber && end - start <= kLongestPiece) {
      pieces_[kind].emplace_back(text.substr(start, end - start));
    }
  }
}

std::string TextMutator::mutate(std::string text, std::minstd_rand& random) {
  const auto pieces = piecesOf(text);
  if (pieces.empty()) {
    return text;
  }
  const auto pick = [&](const auto& items) { return items[random() % items.size()]; };
  auto piece = pick(pieces);
  // Numbers are few, and most faults lie behind them.
  for (int tries = random() % 2 == 0 ? 0 : 4; tries > 0 && piece.kind != kNumber; --tries) {
    piece = pick(pieces);
  }
  const auto& others = pieces_[random() % 6 == 0 ? pick(std::string_view("0af'")) : piece.kind];
  return others.empty() ? text : text.replace(piece.start, piece.end - piece.start, pick(others));
}

}  // namespace henge::fuzz
