#include "storage/remote/url_reader.hpp"

#include "storage/remote/url.hpp"

namespace henge {
namespace {

Download startHttpDownload(std::unique_ptr<Transfer> transfer) {
  const auto status = transfer->status();
  if (status == 416) {
    fail(ErrorKind::Conflict, "It changed while it was being read");
  }
  if (status != 200 && status != 206) {
    fail(errorKindOfStatus(status), "The server answered with status {}", status);
  }
  return downloadByHttp(std::move(transfer));
}

Download startFtpDownload(std::unique_ptr<Transfer> transfer, std::uint64_t offset) {
  const auto rest = transfer->bodyBytes();
  const auto modified = transfer->modified();
  return {std::move(transfer), offset, rest ? std::optional(offset + *rest) : std::nullopt,
          modified ? std::to_string(*modified) : ""};
}

}  // namespace

std::unique_ptr<ByteStream> readUrl(const TransferRequest& request, Patience patience,
                                    const WorkContext& work) {
  const auto url = parseUrl(request.url);
  const auto start = [request, patience, work, isFtp = url.scheme == "ftp"](std::uint64_t offset) {
    auto ranged = request;
    ranged.offset = offset;
    auto transfer = std::make_unique<Transfer>(ranged, patience.timeout, work);
    return isFtp ? startFtpDownload(std::move(transfer), offset) : startHttpDownload(std::move(transfer));
  };
  return resumingStream({url.shown(), patience, work}, start);
}

}  // namespace henge
