// Reads a file at an http, https or ftp URL.
#pragma once

#include "storage/remote/retrying.hpp"

namespace henge {

/// Connects at the first read.
std::unique_ptr<ByteStream> readUrl(const TransferRequest& request, Patience patience,
                                    const WorkContext& work);

}  // namespace henge
