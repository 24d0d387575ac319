// Keeps an answer going that has begun when a server is lost: other holders run its fragment again, as a
// query within the query, and the rows that had already come are skipped.
#pragma once

#include "actors/broker/remote_fragment.hpp"

namespace henge {

/// Gives the fragment's rows, each once. If it cannot be resumed exactly, this is the fragment itself.
std::shared_ptr<Sender> withResumption(DispatchPtr dispatch, std::shared_ptr<RemoteFragment> fragment);

}  // namespace henge
