// Tasks whose files come with their spec.
//
//   BeginUpload -> (a piece of the body -> deep storage)* -> PostTask
//
// The catalog hears of the folder first, so that it is collected even if this node dies halfway.
#include "apps/http/body_receiver.hpp"
#include "apps/http/upload/load_form.hpp"
#include "base/json_writer.hpp"

namespace henge::http {
namespace {

/// Sees one upload through. The next piece is read only when the last has been dealt with.
class Uploader final : public BodyReceiver {
 public:
  explicit Uploader(const Call& call)
      : BodyReceiver(call),
        services_(call.gateway.services()),
        metadata_(call.gateway.metadata()),
        overlord_(call.gateway.overlord()),
        folder_(fmt::format("uploads/{:016x}{:016x}", services_.random.next(), services_.random.next())),
        form_(std::make_shared<LoadForm>(services_, call.caller, call.contentType, folder_)) {}

  void start() override {
    deadline_ = now() + kUploadPatience / 2;
    request(metadata_, services_.commitOf(BeginUpload{folder_}), thenRead<Record>());
  }

  [[nodiscard]] Status status() const override { return {{"folder", folder_}}; }

 private:
  template <class T>
  Callback<T> thenRead() {
    return [this](const Result<T>& step) { step.ok() ? readPiece() : giveUp(step.error()); };
  }

  void take(std::optional<std::string> piece) override {
    if (!piece) {
      giveUp({ErrorKind::Cancelled, "The upload broke off"});
    } else if (now() >= deadline_) {
      giveUp({ErrorKind::ResourceLimit, fmt::format("The upload took longer than the limit of {} hours",
                                                    kUploadPatience / 2 / std::chrono::hours(1))});
    } else if (piece->empty()) {
      offload(
          services_.runtime.io(), [form = form_] { return form->finish(); },
          [this](Result<SubmitTask> task) {
            task.ok() ? submit(std::move(task.value())) : giveUp(task.error());
          });
    } else {
      offload(
          services_.runtime.io(), [form = form_, bytes = std::move(*piece)] { form->take(bytes); },
          thenRead<Done>());
    }
  }

  void submit(SubmitTask task) {
    request(overlord_, PostTask{std::move(task)}, [this](Result<TaskId> id) {
      if (id.ok()) {
        answer({JsonWriter().beginObject().key("task").text(id.value().value).endObject().take()});
      } else if (isTransient(id.error())) {
        // The task may have been stored all the same, so the catalog must decide about its files.
        answer(errorResponse(id.error()));
      } else {
        giveUp(id.error());
      }
    });
  }

  void giveUp(const Error& error) {
    offload(
        services_.runtime.io(),
        [&storage = services_.deepStorage, folder = folder_] { storage.clear(folder, {}); },
        [this, error](const Result<Done>&) { answer(errorResponse(error)); });
  }

  const Services& services_;
  Ref<MetadataProtocol> metadata_;
  Ref<OverlordProtocol> overlord_;
  std::string folder_;
  std::shared_ptr<LoadForm> form_;
  SteadyTime deadline_;
};

void postUpload(const Call& call, std::string&& /*body*/) {
  call.caller->requireSomeWrite();
  const auto* own = call.gateway.ownNode();
  if (own == nullptr) {
    fail(ErrorKind::Unavailable, "This node has not joined its cluster yet");
  }
  if (own->storageId.empty()) {
    fail(ErrorKind::InvalidInput,
         "This node has no deep storage to keep files in; send them to a coordinator, historical or worker");
  }
  call.gateway.services().runtime.spawn<Uploader>(call);
}

}  // namespace

std::vector<Route> uploadRoutes() {
  return {{"POST", kUploadPath, postUpload, Need::IngestToken}};
}

}  // namespace henge::http
