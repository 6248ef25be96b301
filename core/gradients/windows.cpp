// Convolutions and pools.

#include <algorithm>

#include "core/gradients/rules.h"
#include "core/passes/patterns.h"
#include "core/shape/shape.h"

namespace firecrest::gradients {
namespace {

/// A window that slides over an image to give a result. For ConvTranspose, the image is its output. Sizes are
/// lists in the graph, whose contents inference knows unless they depend on a run.
class Sliding {
 public:
  Sliding(const Site& s, const Value& image, const Value& result, const Value& kernel)
      : image_(image.sizes(2)), result_(result.sizes(2)), kernel_(kernel), rank_(image.rank() - 2) {
    const Attributes& attributes = s.attributes();
    const auto listed = [&](std::string_view name, int64_t fallback) {
      Ints values = attributes.has(name) ? attributes.ints(name) : Ints();
      values.resize(rank_, fallback);
      return values;
    };
    strides_ = listed("strides", 1);
    dilations_ = listed("dilations", 1);
    groups_ = attributes.has("group") ? attributes.integer("group") : 1;
    const Value excess = (result_ - 1) * ints(strides_) + (kernel - 1) * ints(dilations_) + 1 - image_;
    const std::string& mode = attributes.text("auto_pad");
    if (mode.starts_with("SAME") ||
        (attributes.has("output_shape") && !attributes.ints("output_shape").empty())) {
      const Value total = node("Max", {excess + ints(listed("output_padding", 0)), 0});
      before_ = (total + (mode == "SAME_UPPER" ? 0 : 1)) / 2;
    } else {
      before_ = ints(mode == "VALID" ? Ints(rank_) : listed("pads", 0));
    }
    after_ = excess - before_;
  }

  /// From an image to a result.
  Value gather(const Value& image, const Value& filters) const {
    return correlate(image, filters, strides_, dilations_, result_);
  }

  /// From a result to an image: the transpose of `gather`.
  Value spread(const Value& result, const Value& filters) const {
    Attributes attributes = stepping(strides_, dilations_);
    if (const std::optional<Ints> pads = known_pads()) {
      const Ints unread = *known_ints(node("Max", {-after_, 0}).get());
      return node("ConvTranspose", {result, filters},
                  attributes.set("pads", *pads).set("output_padding", unread));
    }
    Ints most_unread = strides_;
    for (int64_t& count : most_unread) --count;
    const Value padded =
        node("ConvTranspose", {result, filters}, attributes.set("output_padding", most_unread));
    return crop(padded, before_, image_);
  }

  /// The gradient of the filters, as a convolution that sums over the batch and has the result as its kernel.
  Value filter_gradient(const Value& image, const Value& result) const {
    const Value channels = image.size(1) / static_cast<double>(groups_);
    Value by_channel = image.swap_axes(0, 1);
    if (groups_ > 1) {
      const Value batch = image.size(0);
      by_channel = image.reshape(list({batch, ints({groups_}), channels, image_}))
                       .swap_axes(0, 2)
                       .reshape(list({channels, batch * static_cast<double>(groups_), image_}));
    }
    return correlate(by_channel, result.swap_axes(0, 1), dilations_, strides_, kernel_).swap_axes(0, 1);
  }

  /// Adds each element of a pool's result to all that its window covers.
  Value spread_evenly(const Value& result, const Value& image) const {
    const Value planes = result.reshape(list({result.size(0) * result.size(1), ints({1}), result_}));
    return spread(planes, ones(kernel_, result)).reshape_like(image);
  }

  /// For each window of an AveragePool, one over what its sum is divided by.
  Value shares(const Site& s) const {
    const Value image = ones(image_, s.g);
    const Value taps = gather(image, ones(kernel_, s.g));
    return node("AveragePool", {image}, s.attributes()) / node("Max", {taps, 1});
  }

 private:
  Value ints(const Ints& values) const { return image_.ints(values); }

  Value ones(const Value& sizes, const Value& like) const {
    return filled(list({ints({1, 1}), sizes}), 1, like->dtype());
  }

  Attributes stepping(const Ints& strides, const Ints& dilations) const {
    return {{"strides", strides}, {"dilations", dilations}, {"group", groups_}};
  }

  Value pads_after() const { return node("Max", {after_, 0}); }
  std::optional<Ints> known_pads() const { return known_ints(list({before_, pads_after()}).get()); }

  Value crop(const Value& x, const Value& starts, const Value& sizes) const {
    Ints axes = leading_axes(rank_);
    for (int64_t& axis : axes) axis += 2;
    return node("Slice", {x, starts, starts + sizes, ints(axes)});
  }

  Value correlate(Value image, const Value& filters, const Ints& strides, const Ints& dilations,
                  const Value& sizes) const {
    Attributes attributes = stepping(strides, dilations);
    if (const std::optional<Ints> pads = known_pads()) {
      attributes.set("pads", *pads);
    } else {
      const Value none = ints({0, 0});
      image = node("Pad", {image, list({none, before_, none, pads_after()})});
    }
    return crop(node("Conv", {image, filters}, attributes), ints(Ints(rank_)), sizes);
  }

  Value image_;
  Value result_;
  Value kernel_;
  size_t rank_;
  Ints strides_;
  Ints dilations_;
  int64_t groups_;
  Value before_;
  /// Negative where no window reaches the end of the image.
  Value after_;
};

Value convolution(const Site& s) {
  if (s.index == 2) return sum_by_channel(s.g);
  const Sliding window(s, s.in(0), s.y, s.in(1).sizes(2));
  return s.index == 0 ? window.spread(s.g, s.in(1)) : window.filter_gradient(s.in(0), s.g);
}

Value transposed_convolution(const Site& s) {
  if (s.index == 2) return sum_by_channel(s.g);
  const Sliding window(s, s.y, s.in(0), s.in(1).sizes(2));
  return s.index == 0 ? window.gather(s.g, s.in(1)) : window.filter_gradient(s.g, s.in(0));
}

Sliding pool_window(const Site& s) { return {s, s.x, s.y, s.x.ints(s.attributes().ints("kernel_shape"))}; }

Value average_pool(const Site& s) {
  const Sliding window = pool_window(s);
  return window.spread_evenly(s.g * window.shares(s), s.x);
}

/// The first of equal values takes the gradient.
Value max_pool(const Site& s) {
  Builder& b = s.g.builder();
  Attributes attributes = s.attributes();
  attributes.set("storage_order", int64_t{0});
  const Value positions(b, b.add_with_outputs("MaxPool", {s.x.get()}, attributes, {true, true})[1]);
  // A window that covers only padding points at -1.
  return add_at(s.x, positions, where(positions < 0, 0, s.g));
}

/// The decomposition's root has a pole where a window holds only zeros.
Value lp_pool(const Site& s) {
  const auto exponent = static_cast<double>(s.integer("p") - 1);
  Value share = s.g / node("Pow", {where(equal(s.y, 0), 1, s.y), exponent});
  if (s.op.is("LpPool")) share = pool_window(s).spread_evenly(share, s.x);
  if (exponent == 1) return share * s.x;
  return share * node("Sign", {s.x}) * node("Pow", {node("Abs", {s.x}), exponent});
}

constexpr BuiltInRule rules[] = {
    {"Conv", convolution},         {"ConvTranspose", transposed_convolution},
    {"AveragePool", average_pool}, {"MaxPool", max_pool},
    {"LpPool", lp_pool},           {"GlobalLpPool", lp_pool},
};

}  // namespace

std::span<const BuiltInRule> window_rules() { return rules; }

}  // namespace firecrest::gradients
