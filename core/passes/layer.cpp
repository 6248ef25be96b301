#include "core/passes/layer.h"

#include <algorithm>
#include <cmath>

#include "core/base/convert.h"
#include "core/passes/patterns.h"

namespace firecrest {
namespace {

struct Spelling {
  std::string_view plain;
  std::string_view fused;
};

/// In the order of `Layer::Kind`.
constexpr Spelling spellings[] = {
    {"Conv", "FusedConv"}, {"ConvTranspose", "FusedConvTranspose"}, {"Linear", "Linear"}};

}  // namespace

std::optional<Layer> Layer::of(const Operator* op) {
  if (!op) return std::nullopt;
  const Spelling* spelling =
      std::ranges::find_if(spellings, [&](Spelling s) { return op->is(s.plain) || op->is(s.fused); });
  if (spelling == std::end(spellings) || op->output().dtype() != DType::float32 || !op->input(0).shape())
    return std::nullopt;
  Variable* bias = op->optional_input(2);
  if (!op->input(1).constant() || (bias && !bias->constant())) return std::nullopt;
  const bool is_fused = op->is(spelling->fused);
  return Layer{.kind = static_cast<Kind>(spelling - spellings),
               .rank = op->input(0).shape()->size(),
               .input = &op->input(0),
               .weights = &op->input(1),
               .bias = bias,
               .residual = op->optional_input(3),
               .low = is_fused ? op->attributes().real("min") : -INFINITY,
               .high = is_fused ? op->attributes().real("max") : INFINITY,
               .attributes = op->attributes()};
}

std::optional<Layer> Layer::behind(const Variable& value) {
  return is_read_once(value) ? of(value.producer()) : std::nullopt;
}

bool Layer::has_clamp() const { return low != -INFINITY || high != INFINITY; }

Variable& Layer::build(Builder& b) const {
  return b.add(spellings[static_cast<size_t>(kind)].fused, {input, weights, bias, residual},
               Attributes(attributes).set("min", low).set("max", high));
}

Variable& float_constant(Ints shape, const std::vector<double>& values, Builder& b) {
  return b.constant(Constant(make_tensor(DType::float32, std::move(shape), values)));
}

}  // namespace firecrest
