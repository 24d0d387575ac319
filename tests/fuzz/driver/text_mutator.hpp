// Changes to text that mostly keep its grammar, so that inputs get past a parser to what lies behind it.
#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

namespace henge::fuzz {

/// Swaps a number, word, quotation, call or bracketed group for another of its kind from an earlier input.
class TextMutator {
 public:
  TextMutator();

  void learn(std::string_view text);
  std::string mutate(std::string text, std::minstd_rand& random);

 private:
  /// By kind.
  std::map<char, std::vector<std::string>> pieces_;
};

}  // namespace henge::fuzz
