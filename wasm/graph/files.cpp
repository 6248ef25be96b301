// Opening and saving graphs.

#include <algorithm>

#include "core/format/model_file.h"
#include "core/format/save.h"
#include "wasm/graph/calls.h"
#include "wasm/graph/descriptors.h"
#include "wasm/js_source.h"
#include "wasm/js_values.h"

namespace firecrest::editing {
namespace {

class GivenFile {
 public:
  explicit GivenFile(const val& fields) : file(std::make_shared<JsSource>(fields["model"])) {
    for (const val& number : items_of(fields["operators"])) operators_.push_back(&definition_of(number));
    file.use_custom_operators(operators_);
    file.import_as_relative_of(workbench().ancestor());
    if (fields["allowNewerOpset"].isTrue()) file.allow_newer_opsets();
    file.check_supported();
  }

  ModelFile file;

 private:
  std::vector<const OpDef*> operators_;
};

class JsSink final : public ByteSink {
 public:
  JsSink(val take, const std::string& file_name) : take_(std::move(take)), file_name_(to_js(file_name)) {}

  void write(std::span<const std::byte> bytes) override {
    call_back(take_, object_of({{"file", file_name_}, {"bytes", heap_view(bytes)}}),
              ErrorCode::out_of_memory);
  }

 private:
  val take_;
  val file_name_;
};

}  // namespace

val external_locations(const val& fields) { return to_js_array(GivenFile(fields).file.external_locations()); }

val open_file(const val& fields) {
  const GivenFile given(fields);
  ExternalData external_data;
  size_t index = 0;
  for (const std::string& location : given.file.external_locations())
    external_data[location] = std::make_shared<JsSource>(fields["externalData"][index++]);
  auto open = std::make_shared<OpenGraph>(given.file.import(external_data));
  open->is_optimized = given.file.is_optimized();
  const auto is_ours = [](const Operator* op) { return op->def().domain == firecrest_domain; };
  open->has_been_rewritten =
      open->is_optimized || std::ranges::any_of(open->graph().sorted_operators(), is_ours);
  return workbench().keep(std::move(open));
}

val save_files(OpenGraph& open, const val& fields) {
  if (open.graph().outputs().empty()) fail(ErrorCode::invalid_edit, {"The graph has no outputs."});
  open.names().update();
  const SaveOptions options{.file_name = text_of(fields["fileName"]),
                            .max_file_bytes = static_cast<uint64_t>(fields["maxFileBytes"].as<double>()),
                            .float16_weights = fields["float16"].isTrue(),
                            .is_optimized = open.is_optimized};
  const auto save = text_of(fields["format"]) == "onnx" ? save_onnx : save_crest;
  save(open.graph(), options,
       [&](const std::string& file_name) { return std::make_unique<JsSink>(fields["take"], file_name); });
  return val::undefined();
}

}  // namespace firecrest::editing
