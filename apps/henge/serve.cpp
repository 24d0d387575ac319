#include "apps/henge/serve.hpp"

#include <semaphore>

#include "apps/client/interruption.hpp"
#include "apps/henge/networking.hpp"
#include "apps/henge/running_node.hpp"
#include "apps/http/node_ports.hpp"
#include "base/log.hpp"

namespace henge {

void serve(const ServeOptions& options, const log::Output& logOutput) {
  log::setOutput(logOutput);
  const auto http = readEndpoint("--http", options.http);
  // Until the node has started, a signal ends the process as a kill would, which loses nothing.
  std::optional<client::Interruption> interruption;
  const RunningNode node(options);
  interruption.emplace();
  log::info("Node [{}] serves {}://{}:{}, with its data in [{}]", node.info().id.value,
            http::schemeOf(node.info().facts), http.host, node.info().facts.port, options.dataDir);
  std::binary_semaphore signalled(0);
  const std::stop_callback wake(interruption->token(), [&] { signalled.release(); });
  signalled.acquire();
  log::info("Stopping");
}

}  // namespace henge
