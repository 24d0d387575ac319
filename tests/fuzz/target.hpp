// What libFuzzer and the replay of kept inputs both run. docs/testing.md lists the targets.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace henge::fuzz {

using Inputs = std::vector<std::string>;

struct Target {
  /// Which changes to an input are worth trying.
  enum class Form : std::uint8_t {
    Text,     ///< Also whole words, numbers and brackets.
    Bytes,    ///< Any.
    InPlace,  ///< None that moves a byte, since the input holds offsets.
  };

  std::string_view name;
  Form form;
  /// Refuses an input by throwing an Error of any kind but Internal. Whatever else it throws is a fault.
  void (*run)(std::string_view input);
  /// Inputs that the product's own writers make, all of them good.
  Inputs (*written)() = [] { return Inputs(); };
};

/// Throws InvalidInput, naming those that there are.
const Target& targetNamed(std::string_view name);
std::span<const Target> targets();

/// The lines of inputs/NAME.txt, where \N stands for a line feed and \xFF for any byte.
Inputs keptInputsOf(const Target& target);

/// False if the work threw an Error that bad input may cause. Lets faults through.
bool succeeds(const std::function<void()>& work);

/// Throws what no code takes for bad input, unless the property holds.
void expect(bool holds, std::string_view property, std::string_view detail = {});

/// Takes the first line off the input.
std::string_view takeHead(std::string_view& input);

}  // namespace henge::fuzz
