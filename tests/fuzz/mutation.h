#pragma once

#include <string>
#include <string_view>

#include "tests/fuzz/dice.h"

// Each changes a file a little, and may take pieces of another of its format. Blind changes to bytes would
// seldom get past the parser, and never past a checksum.

namespace firecrest::fuzz {

std::string mutate_bytes(std::string bytes, Dice& dice);
std::string mutate_onnx(std::string_view file, std::string_view other, Dice& dice);
std::string mutate_crest(std::string_view file, std::string_view other, Dice& dice);
std::string mutate_npy(std::string_view file, std::string_view other, Dice& dice);

}  // namespace firecrest::fuzz
