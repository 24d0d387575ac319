// Runs the metadata store's calls one at a time, off its own thread, and tells followers what changed.
// It also has the checkpoints written.
#pragma once

#include <deque>

#include "actors/long_polls.hpp"
#include "actors/services.hpp"
#include "storage/metadata_store.hpp"

namespace henge {

class Metadata final : public Actor {
 public:
  using Speaks = MetadataProtocol;

  /// With a term from MetadataStore::takeOver(), it stops once it finds that the term is over.
  Metadata(const Services& services, std::shared_ptr<MetadataStore> store, Position term = {});

  void start() override;

  void on(Commit message, const Reply<Record>& reply);
  void on(FollowCatalog message, const Reply<CatalogNews>& reply);
  void on(FollowPolicy message, const Reply<PolicyNews>& reply);
  void on(GetTask message, const Reply<TaskEntry>& reply);
  void on(ListTasks message, const Reply<std::vector<ListedTask>>& reply);
  void on(GetTaskSpec message, const Reply<std::string>& reply);
  void on(ListSupervisors message, const Reply<std::vector<SupervisorEntry>>& reply);
  void on(ReadSupervisor message, const Reply<SupervisorState>& reply);
  void on(ListSupervisorHistory message, const Reply<std::vector<SupervisorVersion>>& reply);
  void on(ListLookups message, const Reply<Lookups>& reply);
  void on(ListSettings message, const Reply<ListSettings::Answer>& reply);
  void on(FindSegments message, const Reply<std::vector<SegmentEntry>>& reply);
  void on(ReadDatasource message, const Reply<DatasourceContents>& reply);
  void on(CheckImport message, const Reply<Done>& reply);

  [[nodiscard]] Status status() const override;

 private:
  template <class Work>
  void useStore(Work work, Callback<std::invoke_result_t<Work&, MetadataStore&>> then);
  template <class Reader>
  void readTables(Reader reader, Callback<std::invoke_result_t<Reader&, const MetadataTables&>> then);
  void afterCall(Position reached);
  void watchTerm();
  bool stopIfDeposed();
  void checkpointIfDue();
  void noteRecord(const Record& record);
  void notePolicyChange();
  void sendNews(std::optional<Position> known, const Reply<CatalogNews>& reply);

  const Services& services_;
  std::shared_ptr<MetadataStore> store_;
  Position term_;
  /// The first is running.
  std::deque<std::function<void()>> calls_;
  Position position_;
  /// The latest, without gaps. A follower further behind gets a snapshot.
  std::deque<Record> recent_;
  LongPolls followers_{*this};
  /// The policy has not changed since.
  Position policyPosition_ = position_;
  LongPolls policyFollowers_{*this};
  bool isCheckpointing_ = false;
  bool hasReportedDeposal_ = false;
  WorkScope scope_;
};

}  // namespace henge
