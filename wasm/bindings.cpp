#include <emscripten/bind.h>

#include <new>

#include "core/cpu/cpu_backend.h"
#include "core/format/model_file.h"
#include "core/ops/edition.h"
#include "core/ops/registry.h"
#include "core/runtime/preparation.h"
#include "core/runtime/session.h"
#include "wasm/graph/calls.h"
#include "wasm/graph/custom_operators.h"
#include "wasm/js_gpu.h"
#include "wasm/js_source.h"
#include "wasm/js_values.h"

namespace firecrest {
namespace {

using emscripten::val;

/// The exception in flight, as a JavaScript Error.
val current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return js_error(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return js_error(ErrorCode::out_of_memory, "The model's memory is full.");
  } catch (const std::exception& error) {
    return js_error(ErrorCode::internal, error.what());
  }
}

/// One model, from its file to its results.
class Core {
 public:
  val measure(const val& source) {
    const std::optional<crest::Header> header = crest::read_header(JsSource(source));
    if (!header) return val::null();
    val sizes = val::object();
    sizes.set("index", static_cast<double>(header->index_size()));
    sizes.set("total", static_cast<double>(header->stream_size));
    return sizes;
  }

  val open(const val& source, bool allows_newer_opsets) {
    main_source_ = std::make_shared<JsSource>(source);
    file_ = std::make_unique<ModelFile>(main_source_);
    if (allows_newer_opsets) file_->allow_newer_opsets();
    if constexpr (is_full_edition) file_->use_custom_operators(editing::custom_operators());
    if (!has_all_operators() && !file_->unsupported_operators().empty()) return val::null();
    file_->check_supported();
    val summary = val::object();
    summary.set("operatorCount", static_cast<double>(file_->operator_count()));
    summary.set("externalLocations", to_js_array(file_->external_locations()));
    summary.set("isOptimized", file_->is_optimized());
    return summary;
  }

  /// `further` has one source for each external location, in their order. `state` is true, or else the names
  /// of outputs and of their inputs, in turn. `gpu` may be null.
  val rewrite(const val& further, bool tuned, unsigned threads, bool optimize, const val& state,
              const val& gpu) {
    preparation_.reset();
    std::vector sources = {main_source_};
    ExternalData external_data;
    for (const std::string& location : file_->external_locations()) {
      sources.push_back(std::make_shared<JsSource>(further[sources.size() - 1]));
      external_data[location] = sources.back();
    }
    Graph graph;
    try {
      graph = file_->import(external_data, [sources](uint64_t file, uint64_t offset, uint64_t size) {
        sources[file]->discard(offset, size);
      });
    } catch (const Error& error) {
      if (has_all_operators() || error.code() != ErrorCode::unsupported_model) throw;
      return val(false);
    }
    if (tuned && !backend_) {
      backend_ = make_cpu_backend(threads);
      if (!gpu.isNull()) backend_ = make_gpu_backend(make_js_gpu(gpu), std::move(backend_));
    }
    const std::vector<StateNames> names = state.isTrue() ? guess_state(graph) : state_names_of(state);
    preparation_ = std::make_unique<Preparation>(std::move(graph), backend_.get(), optimize, names);
    return val(true);
  }

  val prepare() { return val(preparation_->advance()); }

  val finish() {
    file_.reset();
    main_source_.reset();
    val signatures = val::object();
    signatures.set("state", to_js_array(preparation_->state()));
    session_ = std::make_unique<Session>(std::move(*preparation_), std::move(backend_));
    preparation_.reset();
    signatures.set("inputs", to_js_array(session_->inputs()));
    signatures.set("outputs", to_js_array(session_->outputs()));
    return signatures;
  }

  val begin(const val& outputs, bool profile) {
    session_->begin(emscripten::vecFromJSArray<size_t>(outputs), profile);
    return val::undefined();
  }

  val feed(unsigned input, const val& tensor) {
    const Ints shape = shape_of(tensor);
    copy_elements(tensor, session_->feed(input, dtype_of(tensor), shape));
    return val::undefined();
  }

  val feed_on_gpu(unsigned input, const val& tensor) {
    return val(session_->feed_on_device(input, dtype_of(tensor), shape_of(tensor)));
  }

  val feed_container(unsigned input, const val& value) {
    Container container{.present = !value.isNull()};
    if (container.present) {
      container.items = tensors_of(value["items"]);
      container.keys = tensors_of(value["keys"]);
    }
    session_->feed_container(input, std::move(container));
    return val::undefined();
  }

  val advance(double milliseconds) { return val(session_->advance(milliseconds)); }

  val reset() {
    session_->reset_state();
    return val::undefined();
  }

  val output(unsigned index) { return to_js(session_->output(index)); }

  val output_container(unsigned index) { return to_js(session_->output_container(index)); }

  val intern(const val& utf8) {
    std::string text(utf8["length"].as<size_t>(), '\0');
    heap_view(std::as_bytes(std::span(text))).call<void>("set", utf8);
    return val(session_->strings().intern(text));
  }

  val text(unsigned handle) { return heap_view(std::as_bytes(std::span(session_->strings().text(handle)))); }

  val timings() { return to_js_array(session_->timings()); }

  val stats() { return to_js(session_->stats()); }

 private:
  std::shared_ptr<JsSource> main_source_;
  std::unique_ptr<ModelFile> file_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Preparation> preparation_;
  std::unique_ptr<Session> session_;
};

/// A method that returns its error. An exception that left WebAssembly would leak its stack frames, and
/// JavaScript could not tell it from a trap.
template <auto method>
struct Guarded;

template <typename... Arguments, val (Core::*method)(Arguments...)>
struct Guarded<method> {
  static val call(Core& core, Arguments... arguments) {
    try {
      return (core.*method)(arguments...);
    } catch (const std::exception&) {
      return current_error();
    }
  }
};

/// The graphs of `firecrest/graph` belong to the instance, and not to its model.
[[maybe_unused]] val call_for_graph(Core& /*core*/, const val& name, const val& fields) {
  try {
    return editing::call(name.as<std::string>(), fields);
  } catch (const std::exception&) {
    return current_error();
  }
}

}  // namespace

EMSCRIPTEN_BINDINGS(firecrest) {
  const emscripten::class_<Core> core("Core");
  if constexpr (is_full_edition) core.function("graph", &call_for_graph);
  core.constructor<>()
      .function("measure", &Guarded<&Core::measure>::call)
      .function("open", &Guarded<&Core::open>::call)
      .function("rewrite", &Guarded<&Core::rewrite>::call)
      .function("prepare", &Guarded<&Core::prepare>::call)
      .function("finish", &Guarded<&Core::finish>::call)
      .function("begin", &Guarded<&Core::begin>::call)
      .function("feed", &Guarded<&Core::feed>::call)
      .function("feedOnGpu", &Guarded<&Core::feed_on_gpu>::call)
      .function("feedContainer", &Guarded<&Core::feed_container>::call)
      .function("advance", &Guarded<&Core::advance>::call)
      .function("reset", &Guarded<&Core::reset>::call)
      .function("output", &Guarded<&Core::output>::call)
      .function("outputContainer", &Guarded<&Core::output_container>::call)
      .function("intern", &Guarded<&Core::intern>::call)
      .function("text", &Guarded<&Core::text>::call)
      .function("timings", &Guarded<&Core::timings>::call)
      .function("stats", &Guarded<&Core::stats>::call);
}

}  // namespace firecrest
