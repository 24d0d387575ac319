// Reading a few bytes of a mapped file maps their neighbours too, and all count as the process's memory.
#pragma once

#include "base/file_system.hpp"

namespace henge {

/// Leaves the pages to the page cache, from where the next read maps them again. `mapped` is what files.map()
/// gave.
void releasePages(const FileSystem& files, const Blob& mapped);

}  // namespace henge
