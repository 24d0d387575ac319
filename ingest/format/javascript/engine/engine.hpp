// SpiderMonkey, running one user's function at a time. A process has one engine, on one thread, until it
// ends.
#pragma once

#include "ingest/format/javascript/protocol.hpp"

namespace henge::javascript {

class Engine {
 public:
  /// `whenOutOfMemory` must not return, or the function could catch the failure and go on.
  explicit Engine(void (*whenOutOfMemory)());
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  // Each writes one Result or Problem.
  /// Forgets the last function and all that it left behind.
  void define(std::string_view source, ByteWriter& out);
  void call(std::string_view line, ByteWriter& out);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace henge::javascript
