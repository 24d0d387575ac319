#include "ingest/format/javascript/engine/engine.hpp"

#include <js/CompilationAndEvaluation.h>
#include <js/Conversions.h>
#include <js/Initialization.h>
#include <js/MemoryCallbacks.h>
#include <js/SourceText.h>
#include <jsapi.h>
#include <jsfriendapi.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ingest/format/text_lines.hpp"

namespace henge::javascript {
namespace {

constexpr std::size_t kStackBytes = kMiB;
constexpr std::size_t kMaxEventBytes = 16 * kMiB;

/// Trims the global object, and gives a function that wraps the user's so that it returns JSON.
constexpr std::string_view kPrelude = R"((function () {
  const unwanted = /^(WebAssembly|Atomics|DataView|.*ArrayBuffer|.*(Int|Uint|Float)\d+.*Array)$/;
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    if (unwanted.test(name)) delete globalThis[name];
  }
  const {Map, Set, String, Array: {from, isArray}, Object: {fromEntries}, JSON: {stringify}} = globalThis;
  const plain = (key, value) => {
    if (typeof value !== "object") return typeof value === "bigint" ? String(value) : value;
    return value instanceof Map ? fromEntries(value) : value instanceof Set ? from(value) : value;
  };
  return (parse) => {
    if (typeof parse !== "function") throw "it must be one function, such as function(line) { ... }";
    return (line) => {
      const event = parse(line);
      if (event === null || event === undefined) return [String(event)];
      if (typeof event !== "object" || isArray(event)) return [isArray(event) ? "a list" : "a " + typeof event];
      return stringify(event, plain) ?? ["undefined"];
    };
  };
})())";

const JSClass kGlobalClass{"global", JSCLASS_GLOBAL_FLAGS, &JS::DefaultGlobalClassOps, nullptr, nullptr,
                           nullptr};

JSContext* startContext() {
  auto* context = JS_Init() ? JS_NewContext(kMemoryCapBytes) : nullptr;
  // An async function needs a queue for its jobs, though they are never run.
  if (context == nullptr || !js::UseInternalJobQueues(context)) {
    fail(ErrorKind::Internal, "SpiderMonkey did not start");
  }
  JS_SetNativeStackQuota(context, kStackBytes);
  if (!JS::InitSelfHostedCode(context)) {
    fail(ErrorKind::Internal, "SpiderMonkey did not start");
  }
  return context;
}

bool evaluate(JSContext* context, const char* name, std::string_view code, JS::MutableHandleValue result) {
  JS::CompileOptions options(context);
  options.setFileAndLine(name, 1);
  JS::SourceText<mozilla::Utf8Unit> text;
  return text.init(context, code.data(), code.size(), JS::SourceOwnership::Borrowed) &&
         JS::Evaluate(context, options, text, result);
}

std::string textOf(JSContext* context, JS::HandleValue value) {
  const JS::RootedString string(context, JS::ToString(context, value));
  const auto text = string ? JS_EncodeStringToUTF8(context, string) : nullptr;
  JS_ClearPendingException(context);
  return text ? text.get() : "something that has no text";
}

/// In UTF-8. Counting the letters first spares joining the pieces of a very long one.
bool isTooLong(JSContext* context, JSString* event) {
  auto* joined = JS_GetStringLength(event) > kMaxEventBytes ? nullptr : JS_EnsureLinearString(context, event);
  return joined == nullptr || JS::GetDeflatedUTF8StringLength(joined) > kMaxEventBytes;
}

/// Such as "TypeError: x is undefined (line 3 of the function)".
std::string takeException(JSContext* context) {
  JS::RootedValue thrown(context);
  JS_GetPendingException(context, &thrown);
  JS_ClearPendingException(context);
  auto text = excerpt(textOf(context, thrown), 500);
  const JS::RootedObject object(context, thrown.isObject() ? &thrown.toObject() : nullptr);
  const auto* report = object ? JS_ErrorFromException(context, object) : nullptr;
  if (report != nullptr && report->filename != nullptr && std::string_view(report->filename) == "function") {
    text += fmt::format(" (line {} of the function)", report->lineno);
  }
  return text;
}

}  // namespace

struct Engine::State {
  JSContext* context = startContext();
  JS::PersistentRootedObject global{context};
  JS::PersistentRootedValue parse{context};
};

Engine::Engine(void (*whenOutOfMemory)()) : state_(std::make_unique<State>()) {
  JS::SetOutOfMemoryCallback(
      state_->context, [](JSContext*, void* action) { reinterpret_cast<void (*)()>(action)(); },
      reinterpret_cast<void*>(whenOutOfMemory));
}

Engine::~Engine() = default;

void Engine::define(std::string_view source, ByteWriter& out) {
  auto& [context, global, parse] = *state_;
  parse.setUndefined();
  global = nullptr;
  JS_GC(context);
  global =
      JS_NewGlobalObject(context, &kGlobalClass, nullptr, JS::DontFireOnNewGlobalHook, JS::RealmOptions());
  const JSAutoRealm realm(context, global);
  JS::RootedValue wrap(context);
  JS::RootedValue function(context);
  // Brackets make an expression of it, and the line end keeps the second out of a comment.
  const auto expression = fmt::format("({}\n)", source.substr(0, source.find_last_not_of("; \t\r\n") + 1));
  if (evaluate(context, "prelude", kPrelude, &wrap) && evaluate(context, "function", expression, &function) &&
      JS::Call(context, global, wrap, JS::HandleValueArray(function), &parse)) {
    writeFrame(out, FrameKind::Result, "");
  } else {
    writeFrame(out, FrameKind::Problem, takeException(context));
  }
}

void Engine::call(std::string_view line, ByteWriter& out) {
  auto& [context, global, parse] = *state_;
  const JSAutoRealm realm(context, global);
  const auto refuse = [&](std::string_view problem) { writeFrame(out, FrameKind::Problem, problem); };
  auto* text = JS_NewStringCopyUTF8N(context, JS::UTF8Chars(line.data(), line.size()));
  if (text == nullptr) {
    JS_ClearPendingException(context);
    refuse(kNotUtf8);
    return;
  }
  const JS::RootedValue argument(context, JS::StringValue(text));
  JS::RootedValue result(context);
  if (!JS::Call(context, global, parse, JS::HandleValueArray(argument), &result)) {
    refuse("The function threw " + takeException(context));
  } else if (!result.isString()) {
    refuse(fmt::format("The function returned {}, not an object or a Map", excerpt(textOf(context, result))));
  } else if (isTooLong(context, result.toString())) {
    refuse(fmt::format("The function's event is larger than the limit of {} MiB", kMaxEventBytes / kMiB));
  } else {
    writeFrame(out, FrameKind::Result, textOf(context, result));
  }
}

}  // namespace henge::javascript
