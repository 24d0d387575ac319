#include "apps/repl/cluster.hpp"

#include <iostream>
#include <thread>

#include "actors/node/directory.hpp"
#include "apps/client/terminal.hpp"
#include "apps/repl/gateway_transport.hpp"

namespace henge::repl {
namespace {

constexpr std::size_t kMaxAnswerBytes = 16 * kMiB;
constexpr std::size_t kShortestIdPrefix = 4;
constexpr Millis kConditionPause = 10ms;

bool goesBy(const NodeInfo& node, std::string_view name) {
  const auto isAt = [&](const Endpoint& address) {
    return address.port != 0 && (address.text() == name || std::to_string(address.port) == name);
  };
  return isAt({node.facts.host, node.facts.port}) || isAt(node.address) ||
         (name.size() >= kShortestIdPrefix && node.id.value.starts_with(name));
}

}  // namespace

void Cluster::within(Millis limit, const std::function<std::string()>& complaint,
                     const std::function<void(const Cluster&)>& work) const {
  std::stop_source source;
  const std::stop_callback passOn(cancellation_, [&] { source.request_stop(); });
  const std::jthread timer([&](std::stop_token done) {
    if (attempt([&] { Cluster(*node_, std::move(done)).pause(limit); }).ok()) {
      source.request_stop();
    }
  });
  try {
    work({*node_, source.get_token()});
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Cancelled || cancellation_.stop_requested() || !source.stop_requested()) {
      throw;
    }
    throw Error(ErrorKind::Timeout, complaint());
  }
}

void Cluster::awaitCondition(Millis limit, const std::string& complaint,
                             const std::function<bool(const Cluster&)>& holds) const {
  within(
      limit, [&] { return complaint; },
      [&](const Cluster& limited) {
        while (!holds(limited)) {
          limited.pause(kConditionPause);
        }
      });
}

Directory Cluster::directory() const {
  const auto read = [](const http::Gateway& gateway, const auto& then) { then(gateway.directory()); };
  return await(onGateway<Directory>(read)).value();
}

NodeInfo Cluster::findNode(std::string_view name) const {
  auto nodes = directory().nodes;
  std::erase_if(
      nodes, [&](const NodeInfo& node) { return name == "here" ? node.id != ownId() : !goesBy(node, name); });
  if (nodes.empty()) {
    // The nearest address is as likely another node as a slip.
    failAsUnknown("node", name, {}, "`nodes` lists those in contact");
  }
  if (nodes.size() > 1) {
    fail(ErrorKind::InvalidInput, "[{}] fits {} nodes; give an address from `nodes`", name, nodes.size());
  }
  return nodes.front();
}

Erased Cluster::askErased(const Address& to, std::size_t messageNumber, Erased message,
                          Millis timeout) const {
  const auto send = [=, message = std::move(message)](Actor& gateway, auto then) {
    gateway.requestErased(to, messageNumber, message, std::move(then), timeout);
  };
  return await(onGateway<Erased>(send)).value();
}

std::shared_ptr<client::Transport> Cluster::transport() const {
  return gatewayTransport(*node_);
}

Json Cluster::call(const char* method, const std::string& path, std::string_view body) const {
  const client::ServerCall request{
      .method = method, .path = path, .body = body, .contentType = "application/json"};
  auto server = routes();
  const auto text = readBounded(*server.open(request));
  auto value = attempt([&] { return Json::parse(text); });
  return value.ok() ? std::move(value.value()) : textOf(text);
}

std::string readBounded(client::ServerAnswer& answer) {
  if (const auto reason = answer.header("X-Henge-Stale"); !reason.empty()) {
    std::cerr << "Warning: " + client::printable(reason) + ", so the answer may be out of date\n";
  }
  std::string body;
  for (auto piece = answer.nextPiece(); !piece.empty(); piece = answer.nextPiece()) {
    if (body.append(piece).size() > kMaxAnswerBytes) {
      fail(ErrorKind::ResourceLimit,
           "The answer is past the REPL's limit of {} MiB. Ask for less, or use `henge sql`, which streams",
           kMaxAnswerBytes / kMiB);
    }
  }
  return body;
}

}  // namespace henge::repl
