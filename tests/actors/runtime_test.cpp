#include "tests/actors/client.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

/// Does what the key of a DropFile says.
class Unruly final : public Actor {
 public:
  using Speaks = LoaderProtocol;

  static Segment on(const LoadSegment& message) { return {{}, {message.file.bytes}}; }

  void on(const DropFile& message, const Reply<Done>& reply) {
    if (message.key == "throw") {
      fail(ErrorKind::NotFound, "No such thing");
    }
    if (message.key != "forget") {
      held_.push_back(reply);
    }
    if (message.key == "stop") {
      stop();
    }
  }

  [[nodiscard]] Status status() const override { return {{"held", std::to_string(held_.size())}}; }

 private:
  std::vector<Reply<Done>> held_;
};

TEST_CASE("Every request ends in an answer or a named failure") {
  Runtime runtime({Runtime::Options::Mode::Simulated});
  Client client(runtime);
  const auto unruly = runtime.spawn<Unruly>();
  const auto began = runtime.clock().steady();

  SECTION("a handler that throws fails one request, with its text") {
    CHECK_FAILS(client.ask(unruly, DropFile{"throw"}), NotFound, "No such thing");
    CHECK(client.ask(unruly, LoadSegment{{.id = {}, .key = {}, .bytes = 7}}).table.rows == 7);
  }
  SECTION("a forgotten reply") {
    CHECK_FAILS(client.ask(unruly, DropFile{"forget"}), Unavailable, "without an answer");
  }
  SECTION("silence") {
    CHECK_FAILS(client.ask(unruly, DropFile{"hold"}, 90s), Timeout, "DropFile");
    CHECK((runtime.clock().steady() - began).count() == 90'000);
    CHECK(client.ask(unruly, GetStatus{}) == Status{{"held", "1"}});
  }
  SECTION("an actor that stops fails what it holds and what follows, without a wait") {
    CHECK_THROWS_AS(client.ask(unruly, DropFile{"stop"}), Error);
    CHECK_FAILS(client.ask(unruly, GetStatus{}), Unavailable, "down");
    CHECK(runtime.clock().steady() == began);
  }
  SECTION("no actor") {
    CHECK_FAILS(client.ask(Ref<LoaderProtocol>(), DropFile{}), Unavailable, "No node");
  }
}

TEST_CASE("An actor that stops ends at once, even if it then asks one that stays silent") {
  Runtime runtime({Runtime::Options::Mode::Simulated});
  Client client(runtime);
  const auto silent = runtime.spawn<Unruly>();
  const auto stopping = runtime.spawn<Unruly>();
  bool hasEnded = false;
  post(client.actor().address, [&](Actor& watcher) { watcher.watch(stopping, [&] { hasEnded = true; }); });
  post(stopping.address, [&](Actor& actor) {
    actor.stop();
    actor.notify(silent, DropFile{"hold"});
  });
  runtime.simulate(1ms);
  CHECK(hasEnded);
  CHECK(client.ask(silent, GetStatus{}) == Status{{"held", "1"}});
}

TEST_CASE("Timers fire in order, unless cancelled") {
  Runtime runtime({Runtime::Options::Mode::Simulated});
  const Client client(runtime);
  std::string fired;
  post(client.actor().address, [&](Actor& actor) {
    actor.after(3s, [&] { fired += "c"; });
    actor.after(1s, [&] { fired += "a"; });
    actor.cancel(actor.after(2s, [&] { fired += "b"; }));
  });
  runtime.simulate(2500ms);
  CHECK(fired == "a");
  runtime.simulate(1s);
  CHECK(fired == "ac");
}

TEST_CASE("Every message and answer has a wire form that reads back") {
  const auto check = []<class T>(const T& value) {
    MessageWriter out;
    codec::write(out, value);
    MessageReader in{ByteReader(out.bytes()), out.addresses};
    std::ignore = codec::read<T>(in);
    CHECK(in.remaining() == 0);
  };
  boost::mp11::mp_for_each<AllMessages>([&]<class Message>(const Message& message) {
    CHECK_FALSE(Message::kPurpose.empty());
    check(message);
    check(typename Message::Answer());
  });
}

}  // namespace
}  // namespace henge::test
