// What a route asks of its caller while access control is on.
#pragma once

#include <cstdint>

namespace henge::http {

enum class Need : std::uint8_t {
  ClusterAdmin,  ///< For every route that does not say.
  Nothing,
  Page,  ///< Nothing either, but it is for those who query.
  Monitor,

  // Any token. The route checks what the body names, or lists only what the caller may see.
  QueryToken,
  IngestToken,
  AdminToken,
  /// The token may also come in the body, so the route finds the caller itself.
  JdbcToken,

  // A right on the datasource that the path's first star names.
  ReadDatasource,
  WriteDatasource,
  AdminDatasource,

  // A right on the datasources of the task or supervisor that it names.
  ReadTask,
  WriteTask,
  ReadSupervisor,
  WriteSupervisor,
};

}  // namespace henge::http
