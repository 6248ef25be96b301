#include <algorithm>
#include <cmath>

#include "core/ops/window.h"
#include "core/passes/patterns.h"
#include "core/passes/rules.h"
#include "core/shape/shape.h"

namespace firecrest::rules {
namespace {

/// What a Pad adds before each spatial axis and then after each, where it only adds `filling`, and only
/// there.
std::optional<Ints> spatial_border(const Operator& pad, double filling) {
  const Variable* value = pad.optional_input("constant_value");
  if (pad.attributes().text("mode") != "constant" || (value ? uniform_value(*value) : 0.0) != filling)
    return std::nullopt;
  const size_t rank = pad.input("data").shape()->size();
  const std::optional<Ints> pads = known_ints(&pad.input("pads"));
  const std::optional<Ints> axes = known_ints(pad.optional_input("axes"), leading_axes(rank));
  if (!pads || !axes) return std::nullopt;
  // Far below what a window accepts, also once its own padding is added a few times over.
  constexpr int64_t max_pad = 1 << 16;
  Ints border(2 * (rank - 2));
  for (size_t i = 0; i < pads->size(); ++i) {
    const int64_t width = (*pads)[i];
    const size_t axis = resolve_axis((*axes)[i % axes->size()], rank);
    if (width == 0) continue;
    if (width < 0 || width > max_pad || axis < 2) return std::nullopt;
    border[i / axes->size() * (rank - 2) + axis - 2] = width;
  }
  return border;
}

bool pool_can_take(const Operator& pool, const Ints& own, const Ints& total) {
  const Attributes& attributes = pool.attributes();
  // Rounding up drops a last window that starts in the pool's own padding, and indices count the border.
  if (attributes.flag("ceil_mode") || pool.outputs().size() > 1) return false;
  // The zeros of a Pad count toward an average, so the pool's own padding must too.
  if (pool.is("AveragePool") && !attributes.flag("count_include_pad") && own != Ints(own.size()))
    return false;
  // Other runtimes refuse a window that can lie wholly in the padding.
  const Ints& kernel = attributes.ints("kernel_shape");
  for (size_t i = 0; i < total.size(); ++i) {
    if (total[i] >= kernel[i % kernel.size()]) return false;
  }
  return true;
}

}  // namespace

// A border of zeros is a convolution's or an average's own padding. For MaxPool that is -inf: zeros would
// win over negative data.
Replacement fuse_padding(const Operator& op, Builder& b) {
  const bool is_pool = op.is("MaxPool") || op.is("AveragePool");
  const Operator* pad =
      is_pool || op.is("Conv") || op.is("FusedConv") ? op.input(0).producer_if("Pad") : nullptr;
  const auto has_rank = [](const Variable* input) { return !input || input->shape(); };
  if (!pad || !std::ranges::all_of(op.inputs(), has_rank) || !has_rank(&pad->input("data"))) return no_change;
  std::optional<Ints> total = spatial_border(*pad, op.is("MaxPool") ? -HUGE_VAL : 0);
  const Dims kernel = is_pool ? to_dims(op.attributes().ints("kernel_shape"))
                              : Dims(op.input(1).shape()->begin() + 2, op.input(1).shape()->end());
  const std::optional<Ints> own =
      fixed_padding(op.attributes(), DimSpan(*op.input(0).shape()).subspan(2), kernel);
  if (!total || !own) return no_change;
  std::ranges::transform(*total, *own, total->begin(), std::plus());
  if (is_pool && !pool_can_take(op, *own, *total)) return no_change;

  Attributes attributes = op.attributes();
  attributes.set("auto_pad", "NOTSET").set("pads", *total);
  if (op.is("AveragePool")) attributes.set("count_include_pad", int64_t{1});
  std::vector<Variable*> inputs(op.inputs().begin(), op.inputs().end());
  inputs[0] = &pad->input("data");
  return b.copy(op, inputs, attributes);
}

}  // namespace firecrest::rules
