// The files that a load was given. Each can be read again and again, and always gives the bytes that it had
// when it was listed. All calls block.
#pragma once

#include <list>
#include <set>

#include "apps/client/server_client.hpp"
#include "apps/henge/load/notes.hpp"
#include "ingest/source/input_source.hpp"

namespace henge::loading {

class LocalFiles {
 public:
  /// Gets an unpacked file and its name, and says whether it wants more.
  using Visitor = std::function<bool(ByteStream&, const std::string&)>;

  /// Goes through folders, and copies pipes to a temporary file. Reading is cancelled through `server`.
  LocalFiles(const std::vector<std::string>& paths, const client::ServerClient& server, Notes& notes);
  LocalFiles(const LocalFiles&) = delete;
  LocalFiles& operator=(const LocalFiles&) = delete;

  /// Throws ResourceLimit if they are more than one upload may hold.
  void checkUploadLimits() const;

  /// As they are stored. Reading them shows as the progress of `stage`.
  const std::vector<InputFile>& read(std::string stage);
  void forEachUnpacked(std::string stage, const Visitor& visit);

 private:
  class Stream;

  struct Descriptor {
    explicit Descriptor(int opened) : number(opened) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int number;
  };

  void addFolder(const Path& folder);
  void addFile(const Path& path);
  void addPipe(const std::string& path);
  void add(const std::string& name, const Path& path);

  const client::ServerClient& server_;
  Notes& notes_;
  std::vector<InputFile> files_;
  std::set<Path> listed_;
  /// Of pipes. They have no names, and so go when the process does.
  std::list<Descriptor> copies_;
  std::uint64_t totalBytes_ = 0;
  std::string stage_;
  std::uint64_t doneBytes_ = 0;
};

/// Standard input, or anything else that can be read only once.
bool isPipe(const std::string& path);

/// For readers that want one. It has no limits, as the files' streams are what is cancelled.
WorkContext localWork();

}  // namespace henge::loading
