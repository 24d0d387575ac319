#include "apps/http/upload/load_form.hpp"

#include "apps/http/access/specs.hpp"

namespace henge::http {
namespace {

constexpr std::size_t kMaxFormSpecBytes = 4 * kMiB;

}  // namespace

LoadForm::LoadForm(const Services& services, CallerPtr caller, std::string_view contentType,
                   std::string folder)
    : parser_(contentType, *this),
      caller_(std::move(caller)),
      folder_(std::move(folder)),
      maxTimeChunks_(services.maxTimeChunks),
      writer_(services.deepStorage, folder_, services.memory) {}

SubmitTask LoadForm::finish() {
  parser_.finish();
  if (!spec_) {
    fail(ErrorKind::InvalidInput, "The form has no part named [spec]; with curl, add -F spec=@spec.json");
  }
  if (writer_.files().empty()) {
    fail(ErrorKind::InvalidInput, "The form has no file; with curl, add -F file=@data.csv");
  }
  return taskSoFar();
}

void LoadForm::beginPart(FormPart part) {
  isInSpec_ = part.name == "spec";
  if (isInSpec_ && spec_) {
    fail(ErrorKind::InvalidInput, "The form has more than one part named [spec]");
  }
  if (isInSpec_) {
    spec_.emplace();
  } else if (part.fileName.empty()) {
    fail(ErrorKind::InvalidInput,
         "The part [{}] is neither the spec nor a file; with curl, put @ before a file's name", part.name);
  } else {
    writer_.beginFile(std::move(part.fileName));
  }
}

void LoadForm::write(std::string_view bytes) {
  if (!isInSpec_) {
    writer_.write(bytes);
  } else if (spec_->append(bytes).size() > kMaxFormSpecBytes) {
    fail(ErrorKind::ResourceLimit, "The part [spec] is larger than the limit of {} MiB",
         kMaxFormSpecBytes / kMiB);
  }
}

void LoadForm::endPart() {
  if (isInSpec_) {
    [[maybe_unused]] const auto checked = taskSoFar();
  } else {
    writer_.endFile();
  }
}

SubmitTask LoadForm::taskSoFar() const {
  auto spec = specWithUploads(*spec_, writer_.files());
  auto task = describeTaskAs(*caller_, spec, maxTimeChunks_);
  task.uploads = folder_;
  return {std::move(task), std::move(spec)};
}

}  // namespace henge::http
