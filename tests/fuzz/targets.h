#pragma once

#include <string>
#include <string_view>

#include "tests/fuzz/dice.h"

namespace firecrest::fuzz {

struct Target {
  std::string_view name;
  /// Does with a file what the product does, and lets a refusal through.
  void (*use)(std::string_view file);
  std::string (*mutate)(std::string_view file, std::string_view other, Dice& dice);

  /// Returns if the file works or is refused, and ends the process on anything else.
  void try_file(std::string_view file) const;
};

/// "onnx", "crest" or "npy".
const Target& target_named(std::string_view name);

}  // namespace firecrest::fuzz
