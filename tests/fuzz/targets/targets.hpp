// Each file here gives one target, or a few that share their setting.
#pragma once

#include "base/work_context.hpp"
#include "ingest/spec/specs.hpp"
#include "ingest/stream/message_batch.hpp"
#include "tests/fuzz/target.hpp"

namespace henge::fuzz {

Target sqlTarget();
Target nativeTarget();
Target expressionTarget();
Target specTarget();
Target timeTarget();
Target delimitedTarget();
Target eventsTarget();
Target segmentTarget();
Target stateTarget();
Target logTarget();
Target recordTarget();

/// One thread, little memory and a near deadline.
WorkContext briefWork();

void expectSame(std::string_view one, std::string_view other, std::string_view property);

/// Takes pushes of JSON, with the time in `t`, into dimensions of each type and metrics of each kind.
const StreamSpec& sampleSpec();

/// Events for that spec, as one push.
MessageBatch samplePush(std::int64_t offset);

/// Reads specs, but starts no process for a JavaScript parser in one.
void withoutJavaScript(const std::function<void()>& read);

}  // namespace henge::fuzz
