// Functions of IP addresses. An IPv4 address is dotted text or a whole number.
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {

Functions addressFunctions() {
  return {
      direct("IPV4_PARSE", "scalar", kBigint, "ipv4_parse"),
      direct("IPV4_STRINGIFY", "scalar", kVarchar, "ipv4_stringify"),
      direct("IPV4_MATCH", "scalar, constant text", kBoolean, "ipv4_match"),
      direct("IPV6_MATCH", "text, constant text", kBoolean, "ipv6_match"),
  };
}

}  // namespace henge::sql::functions
