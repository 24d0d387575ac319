// Parts of a spec that the sampler needs too. The readers throw InvalidInput, naming the field.
#pragma once

#include "ingest/spec/specs.hpp"
#include "storage/lookups.hpp"

namespace henge {

/// Bytes, or with a unit such as 500MiB or 1g.
std::uint64_t readByteCount(const JsonField& field);

/// The registered lookups that its expressions name.
std::set<std::string> lookupsOf(const BatchSpec& spec);

/// Throws InvalidInput for a name that is not among the lookups.
void fillLookups(BatchSpec& spec, const NamedLookups& lookups);

}  // namespace henge
