#include "apps/http/staged_opening.hpp"

namespace henge::http {
namespace {

class StagedOpening : public std::enable_shared_from_this<StagedOpening> {
 public:
  StagedOpening(QueryCursor& cursor, Plan whole, std::shared_ptr<StagedPlan> stages,
                Callback<QueryStart> then)
      : cursor_(cursor), whole_(std::move(whole)), stages_(std::move(stages)), then_(std::move(then)) {}

  void admit() { cursor_.admit(whole_, unlessFailed(&StagedOpening::admitted)); }

 private:
  void admitted(Done /*admission*/) {
    stages_ ? planStage(false) : cursor_.open(std::move(whole_), std::move(then_));
  }

  void planStage(bool endsOne) {
    cursor_.gateway().offload(
        cursor_.gateway().services().runtime.drivers(),
        [stages = stages_, endsOne] {
          if (endsOne) {
            stages->endStage();
          }
          return stages->currentPlan();
        },
        unlessFailed(&StagedOpening::open));
  }

  template <class T>
  Callback<T> unlessFailed(void (StagedOpening::*next)(T)) {
    return [opening = shared_from_this(), next](Result<T> result) {
      result.ok() ? ((*opening).*next)(std::move(result.value())) : opening->then_(result.error());
    };
  }

  void open(Plan plan) { cursor_.open(std::move(plan), unlessFailed(&StagedOpening::started)); }

  void started(QueryStart start) {
    const auto* opened = std::get_if<OpenedQuery>(&start);
    if (opened != nullptr && std::exchange(viewVersion_, opened->viewVersion).value_or(opened->viewVersion) !=
                                 opened->viewVersion) {
      cursor_.endQuery();
      cursor_.open(std::move(whole_), then_);
    } else if (opened == nullptr || stages_->isAtLast()) {
      then_(std::move(start));
    } else {
      cursor_.fetch(unlessFailed(&StagedOpening::fetched));
    }
  }

  void fetched(Chunk chunk) {
    const bool wantsMore =
        std::ranges::all_of(chunk.rows, [&](Rows& rows) { return stages_->add(std::move(rows.table)); });
    if (wantsMore && !chunk.last) {
      cursor_.fetch(unlessFailed(&StagedOpening::fetched));
      return;
    }
    cursor_.endQuery();
    planStage(true);
  }

  QueryCursor& cursor_;
  Plan whole_;
  std::shared_ptr<StagedPlan> stages_;
  /// Keeps the cursor alive.
  Callback<QueryStart> then_;
  std::optional<std::uint64_t> viewVersion_;
};

}  // namespace

void openInStages(QueryCursor& cursor, Plan whole, std::shared_ptr<StagedPlan> stages,
                  Callback<QueryStart> then) {
  std::make_shared<StagedOpening>(cursor, std::move(whole), std::move(stages), std::move(then))->admit();
}

}  // namespace henge::http
