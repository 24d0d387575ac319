// An actor that sees one request through whose body comes piece by piece, and ends with its answer.
#pragma once

#include "apps/http/gateway.hpp"

namespace henge::http {

class BodyReceiver : public Actor {
 public:
  using Speaks = Protocol<>;

 protected:
  explicit BodyReceiver(const Call& call) : readBody_(call.readBody), respond_(call.respond) {}

  /// Has take() called with the next piece.
  void readPiece() {
    readBody_([address = self().address](std::optional<std::string> piece) {
      post(address, [piece = std::move(piece)](Actor& actor) mutable {
        static_cast<BodyReceiver&>(actor).take(std::move(piece));
      });
    });
  }

  /// The piece is empty at the end, and null if the body broke off.
  virtual void take(std::optional<std::string> piece) = 0;

  void answer(Response response) {
    respond_(std::move(response));
    stop();
  }

 private:
  BodyReader readBody_;
  Responder respond_;
};

}  // namespace henge::http
