// A node's direct links to others. Henge opens each itself, so that a refusal has a reason and a wait has an
// end, and then gives it to CAF, which carries the messages and heartbeats. Nothing is relayed. Thread-safe.
//
//   both:      "HENGE", whether TLS follows, the protocol's version       8 bytes, the same in every release
//   both:      the TLS handshake, if any
//   acceptor:  its node and its member
//   dialler:   its node; or it hangs up, if it has a link already
#pragma once

#include <set>
#include <thread>

#include <caf/io/basp_broker.hpp>

#include "actors/runtime/actor_pool.hpp"
#include "actors/runtime/addresses.hpp"
#include "actors/runtime/connection.hpp"

namespace henge {

class Links {
 public:
  /// Loads what links need of CAF.
  static void configure(caf::actor_system_config& configuration, Millis longestSilence);

  /// `tls` may be null.
  Links(caf::actor_system& system, wire::AddressBook& addresses, TlsContext tls);
  Links(const Links&) = delete;
  Links& operator=(const Links&) = delete;
  ~Links();

  std::uint16_t listen(const Endpoint& endpoint);
  void acceptFor(const Address& member);
  Address connect(const Endpoint& endpoint, const Address& expected);
  /// Opens no more.
  void close();

  [[nodiscard]] bool reaches(const caf::node_id& node) const;
  /// Good until the present link to its node ends. Null if there is none.
  [[nodiscard]] caf::strong_actor_ptr handleOf(const wire::ActorName& actor) const;

 private:
  void accept(caf::actor_id member);
  void welcome(Connection connection, caf::actor_id member);
  void agree(Connection& connection, Connection::Side side) const;
  void adopt(Connection connection, const caf::node_id& node);
  void inEventLoop(const std::function<void()>& action);
  void noteRefusal(const std::string& host, const Error& reason);

  caf::actor_system& system_;
  wire::AddressBook& addresses_;
  TlsContext tls_;
  caf::actor brokerHandle_;
  caf::io::basp_broker& broker_;
  int listener_ = -1;
  std::atomic<bool> isClosed_ = false;
  std::atomic<std::size_t> beingWelcomed_ = 0;
  ActorPool welcomers_;
  std::jthread acceptor_;
  /// Held while a link is adopted, so that two dials of one node make one link.
  std::mutex adopting_;
  std::mutex noting_;
  std::set<std::string> refusals_;
};

}  // namespace henge
