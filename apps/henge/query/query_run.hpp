// Posts one query, and writes what a printer makes of its answer to standard output.
#pragma once

#include "apps/client/interruption.hpp"
#include "apps/client/row_printer.hpp"
#include "apps/client/transport.hpp"

namespace henge {

/// Takes signals as cancellation for as long as it lives. The server cancels a query whose client hangs up.
class QueryRun {
 public:
  /// Gets each item of the answer's list.
  using TakeItem = std::function<void(client::ExactJson)>;

  QueryRun(std::shared_ptr<client::Transport> transport, std::string body, Millis silenceLimit,
           std::unique_ptr<client::RowPrinter> printer)
      : transport_(std::move(transport)),
        body_(std::move(body)),
        silenceLimit_(silenceLimit),
        printer_(std::move(printer)) {}

  client::RowPrinter& printer() { return *printer_; }

  void query(const char* path, const TakeItem& takeItem);
  /// For an INSERT or a REPLACE. Only its EXPLAIN has items.
  void submit(const TakeItem& takeItem);

  /// Does the work, and writes the last of its text. Gives the exit code after success, a signal or a closed
  /// pipe, and throws otherwise.
  int exitCodeOf(const std::function<void()>& work);

 private:
  [[nodiscard]] client::ServerCall callTo(const char* path) const;
  void print(client::ServerAnswer& answer, const TakeItem& takeItem);
  void flush();

  std::shared_ptr<client::Transport> transport_;
  std::string body_;
  Millis silenceLimit_;
  std::unique_ptr<client::RowPrinter> printer_;
  client::Interruption interruption_;
  bool hasLostReader_ = false;
};

}  // namespace henge
