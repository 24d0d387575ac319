// The calls of JDBC's DatabaseMetaData as SQL, with the columns and the order that JDBC prescribes.
// The driver itself answers those about keys, indexes and procedures, with no rows.
#pragma once

#include "apps/http/avatica/request.hpp"

namespace henge::http::avatica {

sql::Request catalogsQuery(const CatalogSearch& search);
sql::Request schemasQuery(const CatalogSearch& search);
sql::Request tablesQuery(const CatalogSearch& search);
sql::Request tableTypesQuery(const CatalogSearch& search);
sql::Request columnsQuery(const CatalogSearch& search);
sql::Request typeInfoQuery(const CatalogSearch& search);

}  // namespace henge::http::avatica
