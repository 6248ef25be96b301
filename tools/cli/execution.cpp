#include "tools/cli/execution.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tools/cli/platform.h"
#include "tools/cli/progress.h"

// A message is JSON, followed by the bytes of its tensors, which name them by position.

namespace firecrest::cli {
namespace {

using nlohmann::json;

void read_inputs(const ExecutionOptions& options, Execution& execution, StringTable& strings) {
  ModelInput model(options.model, options.allows_newer_opsets);
  const Graph graph = model.import();
  for (const Variable* input : graph.inputs()) {
    if (!input->type().has_keys()) continue;
    fail(ErrorCode::invalid_input,
         {"Input \"", input->name(), "\" is a map, which only a script can feed, through `load`."});
  }
  execution.feeds = make_feeds(graph, graph, options.feeds, strings);
  execution.files = model.files();
  for (const auto& [name, path] : options.feeds.files)
    execution.files.push_back(std::make_shared<InputFile>(path));
}

json load_options(const ExecutionOptions& options) {
  json given = {
      {"backend", options.backend}, {"simd", options.simd}, {"allowNewerOpset", options.allows_newer_opsets}};
  if (options.threads > 0) given["threads"] = options.threads;
  if (options.skips_optimizing) given["optimize"] = false;
  return given;
}

json send_tensor(const Tensor& tensor, const StringTable& strings, std::vector<std::string_view>& parts) {
  json sent = {{"dtype", dtype_name(tensor.dtype())}, {"shape", tensor.shape()}};
  if (tensor.dtype() == DType::string) {
    json& texts = sent["texts"] = json::array();
    for (const uint32_t handle : tensor.elements<uint32_t>()) texts.push_back(strings.text(handle));
  } else {
    sent["part"] = parts.size();
    parts.emplace_back(static_cast<const char*>(tensor.view().data), tensor.view().bytes().size());
  }
  return sent;
}

Tensor receive_tensor(const json& sent, StringTable& strings, std::vector<std::string>& parts) {
  Tensor tensor(dtype_named(sent.at("dtype").get<std::string>()).value_or(DType::undefined),
                sent.at("shape").get<Ints>());
  if (tensor.dtype() == DType::string) {
    size_t index = 0;
    for (uint32_t& handle : tensor.elements<uint32_t>())
      handle = strings.intern(sent.at("texts").at(index++).get<std::string>());
  } else {
    const std::string bytes = std::move(parts.at(sent.at("part")));
    if (bytes.size() != tensor.view().bytes().size())
      fail(ErrorCode::internal, {"An output's bytes do not fit its shape."});
    std::ranges::copy(bytes, static_cast<char*>(tensor.view().data));
  }
  return tensor;
}

std::vector<std::string> send(const ExecutionOptions& options, const std::optional<Repetitions>& repetitions,
                              const std::vector<Feed>& feeds, const StringTable& strings) {
  std::vector<std::string_view> parts(1);
  json request = {{"model", options.model}, {"options", load_options(options)}, {"feeds", json::array()}};
  for (const Feed& feed : feeds) {
    json& items = request["feeds"].emplace_back(json::array());
    for (const Tensor& item : feed.value.items) items.push_back(send_tensor(item, strings, parts));
  }
  if (repetitions) {
    request["repetitions"] = {{"warmup", repetitions->warmup},
                              {"runs", repetitions->runs},
                              {"seconds", repetitions->seconds},
                              {"profiles", repetitions->profiles}};
  }
  const std::string text = request.dump(-1, ' ', false, json::error_handler_t::replace);
  parts[0] = text;
  return ask_runtime(parts);
}

void read_timings(const json& reply, Execution& execution) {
  reply.at("runMilliseconds").get_to(execution.run_milliseconds);
  reply.at("weightBytes").get_to(execution.weight_bytes);
  reply.at("workingBytes").get_to(execution.working_bytes);
  for (const json& step : reply.at("profile")) {
    execution.profile.push_back({step.at("operator"), step.at("name"), step.at("backend"),
                                 step.at("shape").get<Ints>(), step.at("milliseconds")});
  }
}

}  // namespace

Execution execute(const ExecutionOptions& options, const std::optional<Repetitions>& repetitions,
                  StringTable& strings) {
  Progress progress(options.shows_progress);
  progress.show("Reading");
  Execution execution;
  read_inputs(options, execution, strings);

  progress.show(repetitions ? "Timing" : "Running");
  std::vector<std::string> parts = send(options, repetitions, execution.feeds, strings);
  const json reply = json::parse(parts.at(0));
  if (reply.contains("error")) fail(ErrorCode::run_failed, {reply.at("error").get<std::string>()});
  reply.at("backend").get_to(execution.backend);
  reply.at("simd").get_to(execution.simd);
  reply.at("threads").get_to(execution.threads);
  reply.at("loadMilliseconds").get_to(execution.load_milliseconds);
  reply.at("firstRunMilliseconds").get_to(execution.first_run_milliseconds);
  if (repetitions) {
    read_timings(reply, execution);
    return execution;
  }
  for (const json& output : reply.at("outputs")) {
    OutputPart& part = execution.outputs.emplace_back(OutputPart{output.at("name"), std::nullopt});
    if (output.contains("dtype")) part.tensor = receive_tensor(output, strings, parts);
  }
  return execution;
}

}  // namespace firecrest::cli
