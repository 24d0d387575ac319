// Where the node's routes begin.
export const COORDINATOR = "/druid/coordinator/v1";
export const INDEXER = "/druid/indexer/v1";
export const NATIVE_ROUTE = "/druid/v2";
export const SQL_ROUTE = "/druid/v2/sql";
