#include <nlohmann/json.hpp>

#include "tools/cli/inspection.h"

namespace firecrest::cli {
namespace {

using Json = nlohmann::ordered_json;

Json shape_as_json(const Dims& shape) {
  Json sizes = Json::array();
  for (const Dim size : shape)
    sizes.push_back(size.is_static() ? Json(size.value()) : Json(size.to_string()));
  return sizes;
}

Json ends_as_json(const std::vector<Sketch::End>& ends) {
  Json list = Json::array();
  for (const Sketch::End& end : ends) {
    const auto& [name, type] = end.signature;
    Json& entry = list.emplace_back();
    entry["name"] = name;
    entry["dtype"] = type.dtype == DType::undefined ? Json() : Json(dtype_name(type.dtype));
    entry["shape"] = type.shape ? shape_as_json(*type.shape) : Json();
    if (type.has_keys()) entry["keys"] = dtype_name(type.key_dtype);
    if (type.is_sequence) entry["sequence"] = true;
    if (type.is_optional) entry["optional"] = true;
  }
  return list;
}

}  // namespace

std::string inspection_as_json(const Inspection& inspection) {
  const std::optional<Inspection::Costs>& costs = inspection.costs;
  Json json;
  json["format"] = inspection.is_crest ? "crest" : "onnx";
  json["fileBytes"] = inspection.file_bytes;
  json["inputs"] = ends_as_json(inspection.sketch.inputs);
  json["outputs"] = ends_as_json(inspection.sketch.outputs);
  json["operators"] = Json::object();
  for (const auto& [op_type, count] : inspection.operators) json["operators"][op_type] = count;
  json["parameters"] = inspection.sketch.parameters;
  json["parameterBytes"] = inspection.sketch.parameter_bytes;
  json["flops"] = costs ? Json(costs->flops.total) : Json();
  json["uncountedOperators"] = costs ? Json(costs->flops.uncounted_operators) : Json();
  json["workingBytes"] = costs ? Json(costs->working_bytes) : Json();
  json["unsupported"] = inspection.unsupported;
  json["problem"] = inspection.problem.empty() ? Json() : Json(inspection.problem);
  // As ASCII, since the output may well go to a terminal.
  return json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

}  // namespace firecrest::cli
