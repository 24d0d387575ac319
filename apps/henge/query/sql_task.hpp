// Runs an INSERT or a REPLACE to its end.
#pragma once

#include "apps/client/row_printer.hpp"
#include "apps/client/transport.hpp"

namespace henge {

/// Waits for the task that the server has accepted, and gives the printer a row of counts. `cancellation`
/// shuts the task down. Throws unless its rows were published.
void awaitSqlTask(const std::string& task, const std::shared_ptr<client::Transport>& transport,
                  const std::stop_token& cancellation, client::RowPrinter& printer);

}  // namespace henge
