#include "core/cpu/steps.h"
#include "core/kernels/strided_copy.h"
#include "core/ops/regions.h"

namespace firecrest {
namespace {

const std::byte* source_of(const Region& region, const KernelCall& call) {
  static constexpr std::byte zero[sizeof(uint64_t)] = {};
  if (region.input == Region::zero) return zero;
  const TensorView& source =
      region.input == Region::own_output ? call.outputs[region.output] : call.inputs[region.input];
  return static_cast<const std::byte*>(source.data);
}

/// Any operator that is a list of strided copies.
class MovementStep final : public Step {
 public:
  MovementStep(FindRegions find_regions, size_t element_bytes, const ThreadPool& pool)
      : find_regions_(find_regions), element_bytes_(element_bytes), pool_(pool) {}

  size_t reshape(const KernelCall& call) override {
    moves_.clear();
    for (Region& region : find_regions_(call)) {
      if (region.count() == 0) continue;
      StridedCopy copy(region.axes, element_bytes_);
      moves_.push_back({std::move(region), std::move(copy)});
    }
    return 0;
  }

  void run(const KernelCall& call, std::byte* /*scratch*/) override {
    for (const Move& move : moves_) {
      const Region& region = move.region;
      const std::byte* from = source_of(region, call) + region.from_offset * element_bytes_;
      std::byte* into =
          static_cast<std::byte*>(call.outputs[region.output].data) + region.to_offset * element_bytes_;
      // State that grows in place is there already.
      if (from == into) continue;
      pool_.parallel_for(move.copy.tile_count(), move.copy.tile_elements(),
                         [&](size_t begin, size_t end) { move.copy.run(from, into, begin, end); });
    }
  }

 private:
  struct Move {
    Region region;
    StridedCopy copy;
  };

  FindRegions find_regions_;
  size_t element_bytes_;
  const ThreadPool& pool_;
  std::vector<Move> moves_;
};

}  // namespace

StepPointer make_movement_step(const Operator& op, const ThreadPool& pool) {
  const FindRegions find_regions = region_finder(op.type());
  if (!find_regions || !dtypes::unpacked.contains(op.input(0).dtype())) return nullptr;
  return std::make_unique<MovementStep>(find_regions, bytes_of(op.input(0).dtype()), pool);
}

}  // namespace firecrest
