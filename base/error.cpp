#include "base/error.hpp"

#include <new>

namespace henge {

Error currentError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorKind::ResourceLimit, "The machine is out of memory"};
  } catch (const std::exception& error) {
    return {ErrorKind::Internal, error.what()};
  } catch (...) {
    return {ErrorKind::Internal, "An exception of unknown type"};
  }
}

}  // namespace henge
