#include "actors/runtime/links.hpp"

#include <future>

#include <caf/actor_system.hpp>
#include <caf/io/middleman.hpp>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.hpp"

namespace henge {
namespace {

/// Raise it whenever a message, or a record that travels in one, changes so that another release would
/// misread it.
constexpr std::uint16_t kProtocolVersion = 2;

constexpr std::size_t kWelcomerThreads = 32;
constexpr std::size_t kMostBeingWelcomed = 512;
constexpr std::size_t kRefusalsRemembered = 1000;

struct Hello {
  std::array<char, 5> magic{'H', 'E', 'N', 'G', 'E'};
  std::uint8_t usesTls = 0;
  std::uint16_t version = kProtocolVersion;
};

using HostId = caf::node_id::default_data::host_id_type;

HostId hostIdOf(const caf::node_id& node) {
  return dynamic_cast<const caf::node_id::default_data&>(*node).host_id();
}

caf::node_id nodeOf(const HostId& host) {
  return caf::make_node_id(1, host);
}

template <class T>
void sendValue(Connection& connection, const T& value) {
  connection.send({reinterpret_cast<const char*>(&value), sizeof value});
}

template <class T>
T receiveValue(Connection& connection) {
  T value;
  std::memcpy(&value, connection.receive(sizeof value).data(), sizeof value);
  return value;
}

/// CAF names a node by its machine and process id, which a restarted container has again. Then an old address
/// would lead to some other actor.
struct RandomNodeId final : caf::actor_system::module {
  explicit RandomNodeId(caf::actor_system& named) : system(named) {}
  static module* make(caf::actor_system& system, caf::detail::type_list<> /*none*/) {
    return new RandomNodeId(system);
  }

  void init(caf::actor_system_config& /*configuration*/) override {
    HostId host;
    std::random_device entropy;
    std::ranges::generate(host, std::ref(entropy));
    const_cast<caf::node_id&>(system.node()) = nodeOf(host);
  }
  void start() override {}
  void stop() override {}
  /// A free place after the middleman, which sets the name first.
  [[nodiscard]] id_t id() const override { return network_manager; }
  void* subtype_ptr() override { return this; }

  caf::actor_system& system;
};

}  // namespace

void Links::configure(caf::actor_system_config& configuration, Millis longestSilence) {
  configuration.load<caf::io::middleman>().load<RandomNodeId>();
  // Without both, a frozen peer is never noticed.
  configuration.set("middleman.heartbeat-interval", caf::timespan(500ms));
  configuration.set("middleman.connection-timeout", caf::timespan(longestSilence));
}

Links::Links(caf::actor_system& system, wire::AddressBook& addresses, TlsContext tls)
    : system_(system),
      addresses_(addresses),
      tls_(std::move(tls)),
      brokerHandle_(system.middleman().named_broker<caf::io::basp_broker>(caf::atom("BASP"))),
      broker_(*caf::actor_cast<caf::io::basp_broker*>(brokerHandle_)),
      welcomers_(system, kWelcomerThreads) {}

Links::~Links() {
  if (listener_ >= 0) {
    ::close(listener_);
  }
}

void Links::close() {
  isClosed_ = true;
  if (acceptor_.joinable()) {
    shutdown(listener_, SHUT_RDWR);
    acceptor_.join();
  }
  welcomers_.close();
}

std::uint16_t Links::listen(const Endpoint& endpoint) {
  const auto socket = caf::io::network::new_tcp_acceptor_impl(endpoint.port, endpoint.host.c_str(), true);
  if (!socket) {
    fail(ErrorKind::Unavailable,
         "Cannot listen for other nodes on {}: the port is in use or privileged, or the host is not this "
         "machine",
         endpoint.text());
  }
  listener_ = *socket;
  return *caf::io::network::local_port_of_fd(listener_);
}

void Links::acceptFor(const Address& member) {
  acceptor_ = std::jthread([this, id = wire::addresseeOf(member)->name.id] { accept(id); });
}

void Links::accept(caf::actor_id member) {
  while (!isClosed_) {
    const auto socket = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
    if (socket < 0) {
      // Out of descriptors, it would otherwise spin.
      std::this_thread::sleep_for(isClosed_ ? 0ms : 50ms);
    } else if (beingWelcomed_ >= kMostBeingWelcomed) {
      ::close(socket);
    } else {
      ++beingWelcomed_;
      welcomers_.submit([this, socket, member] {
        const auto host = caf::io::network::remote_addr_of_fd(socket);
        const auto welcomed = attempt([&] { welcome(Connection(socket), member); });
        if (!welcomed.ok() && welcomed.error().kind() == ErrorKind::InvalidInput) {
          noteRefusal(host ? *host : "an unknown address", welcomed.error());
        }
        --beingWelcomed_;
      });
    }
  }
}

/// A node that is refused dials again and again.
void Links::noteRefusal(const std::string& host, const Error& reason) {
  const auto line = fmt::format("Refused a node at {}: {}", host, reason.what());
  const std::scoped_lock lock(noting_);
  if (refusals_.size() == kRefusalsRemembered) {
    refusals_.clear();
  }
  if (refusals_.insert(line).second) {
    log::warning("{}", line);
  }
}

void Links::welcome(Connection connection, caf::actor_id member) {
  agree(connection, Connection::Side::Accepted);
  sendValue(connection, hostIdOf(system_.node()));
  sendValue(connection, member);
  const auto node = nodeOf(receiveValue<HostId>(connection));
  const std::scoped_lock lock(adopting_);
  adopt(std::move(connection), node);
}

Address Links::connect(const Endpoint& endpoint, const Address& expected) {
  if (isClosed_) {
    fail(ErrorKind::Unavailable, "this node is stopping");
  }
  auto connection = Connection::dial(endpoint);
  agree(connection, Connection::Side::Dialled);
  const auto node = nodeOf(receiveValue<HostId>(connection));
  auto member = addresses_.addressOf({node, receiveValue<caf::actor_id>(connection)});
  if (expected && member != expected) {
    fail(ErrorKind::Conflict, "another node is there now");
  }
  const std::scoped_lock lock(adopting_);
  if (node != system_.node() && !reaches(node)) {
    sendValue(connection, hostIdOf(system_.node()));
    adopt(std::move(connection), node);
  }
  return member;
}

void Links::agree(Connection& connection, Connection::Side side) const {
  if (isClosed_) {
    fail(ErrorKind::Unavailable, "this node is stopping");
  }
  const Hello own{.usesTls = tls_ != nullptr};
  sendValue(connection, own);
  const auto other = receiveValue<Hello>(connection);
  if (other.magic != own.magic) {
    fail(ErrorKind::InvalidInput, "it is no Henge node; nodes meet at --listen, not at --http");
  }
  if (other.version != own.version) {
    fail(ErrorKind::InvalidInput,
         "it speaks version {} of the protocol between nodes, and this node speaks version {}; run releases "
         "that share one",
         other.version, own.version);
  }
  if (other.usesTls != own.usesTls) {
    fail(ErrorKind::InvalidInput, "{}; give all nodes --tls-cert, --tls-key and --tls-ca, or none",
         tls_ ? "this node uses TLS and that one does not" : "it uses TLS and this node does not");
  }
  if (tls_) {
    connection.secure(tls_, side);
  }
}

void Links::adopt(Connection connection, const caf::node_id& node) {
  if (!node || node == system_.node()) {
    fail(ErrorKind::InvalidInput, "it has no name of its own");
  }
  // A node dials only if it has lost the link, and its watches with it, so this one must see that loss too.
  // CAF clears up after it in a later turn of the loop, which must not meet the new link's handles.
  inEventLoop([&] {
    if (const auto earlier = broker_.instance.tbl().lookup_direct(node)) {
      broker_.connection_cleanup(*earlier, caf::sec::none);
      broker_.close(*earlier);
    }
  });
  inEventLoop([&] {
    auto scribe = connection.handOver(
        dynamic_cast<caf::io::network::default_multiplexer&>(system_.middleman().backend()));
    const auto link = scribe->hdl();
    broker_.add_scribe(std::move(scribe));
    broker_.set_context(link);
    broker_.this_context->id = node;
    broker_.instance.tbl().add_direct(link, node);
    broker_.configure_read(link, caf::io::receive_policy::exactly(caf::io::basp::header_size));
  });
}

void Links::inEventLoop(const std::function<void()>& action) {
  const auto task = std::make_shared<std::packaged_task<void()>>(action);
  auto done = task->get_future();
  system_.middleman().run_later([task] { (*task)(); });
  done.get();
}

bool Links::reaches(const caf::node_id& node) const {
  return bool(broker_.instance.tbl().lookup_direct(node));
}

caf::strong_actor_ptr Links::handleOf(const wire::ActorName& actor) const {
  // Else CAF takes the sender of the last message that this thread read for a relay.
  broker_.proxies().set_last_hop(nullptr);
  return reaches(actor.node) ? broker_.proxies().get_or_put(actor.node, actor.id) : nullptr;
}

}  // namespace henge
