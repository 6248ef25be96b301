#include "core/runtime/flow.h"

#include "core/graph/copy.h"
#include "core/kernels/copy_bytes.h"
#include "core/ops/body_fitting.h"
#include "core/ops/containers.h"
#include "core/runtime/loop_flow.h"

namespace firecrest {
namespace {

class IfFlow final : public Flow {
 public:
  IfFlow(const Operator& op, Backend* backend)
      : then_(*op.attributes().graph("then_branch"), backend),
        else_(*op.attributes().graph("else_branch"), backend) {}

  void begin(const FlowSite& site) override {
    taken_ = &(single_value(site.input(0), "The condition") != 0 ? then_ : else_).executor();
    taken_->begin();
    for (size_t index = 1; index < site.op.inputs().size(); ++index) {
      if (SharedContainer container = site.take_container(index)) {
        taken_->feed_container(index - 1, std::move(container));
      } else {
        taken_->lend(index - 1, site.input(index));
      }
    }
  }

  bool advance(const FlowSite& site, const TimeSlice& slice) override {
    if (!taken_->advance(slice)) return false;
    bool are_there = true;
    for (size_t index = 0; index < site.op.outputs().size(); ++index)
      are_there &= taken_->fetch_output(index);
    if (!are_there) return false;
    for (size_t index = 0; index < site.op.outputs().size(); ++index) {
      if (SharedContainer container = taken_->take_output_container(index)) {
        site.set_output(index, std::move(container));
      } else {
        site.set_output(index, taken_->output(index));
      }
    }
    return true;
  }

  void add_to(SessionStats& stats, bool is_measured) const override {
    then_.add_to(stats, is_measured);
    else_.add_to(stats, is_measured);
  }

 private:
  PreparedBody then_;
  PreparedBody else_;
  Executor* taken_ = nullptr;
};

}  // namespace

TensorView FlowSite::allocate_output(size_t index, IntSpan shape) const {
  return allocate_late(op.output(index), shape, values, bindings);
}

void FlowSite::set_output(size_t index, const TensorView& value) const {
  const std::span<std::byte> into = allocate_output(index, value.shape).bytes();
  copy_bytes(value.bytes().data(), into.size(), into.data());
}

SharedContainer FlowSite::take_container(size_t index) const {
  return op.input(index).type().is_tensor() ? nullptr : values.take_container(op.input(index));
}

void FlowSite::set_output(size_t index, SharedContainer value) const {
  set_from_container(op.output(index), std::move(value), values, bindings);
}

std::unique_ptr<Flow> make_flow(const Operator& op, Backend* backend) {
  if (op.is("If")) return std::make_unique<IfFlow>(op, backend);
  // Each trip would wait for the device.
  return std::make_unique<LoopFlow>(op, backend ? &backend->host() : nullptr);
}

PreparedBody::PreparedBody(const Graph& body, Backend* backend) {
  try {
    // Bodies are optimised along with the graph around them.
    executor_ = std::make_unique<Executor>(Preparation(copy_graph(body), backend, /*optimize=*/false));
  } catch (const Error& error) {
    if (!may_never_arise(error)) throw;
    error_ = error;
  }
}

Executor& PreparedBody::executor() const {
  if (error_) fail(error_->code(), {error_->what()});
  return *executor_;
}

void PreparedBody::add_to(SessionStats& stats, bool is_measured) const {
  if (executor_) executor_->add_to(stats, is_measured);
}

}  // namespace firecrest
