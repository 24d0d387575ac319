// The registered lookups that a load's expressions name.
#pragma once

#include "ingest/spec/data_schema.hpp"
#include "storage/lookups.hpp"

namespace henge {

void addLookupsOf(Expr expr, std::set<std::string>& names);

// These throw InvalidInput for a name that is not among the lookups.
void fillLookups(Expr& expr, const NamedLookups& lookups);
void fillLookups(TransformSpec& spec, const NamedLookups& lookups);

}  // namespace henge
