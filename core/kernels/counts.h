#pragma once

#include <cstddef>

namespace firecrest {

/// How many pieces of `size` it takes to cover `count`.
constexpr size_t pieces(size_t count, size_t size) { return (count + size - 1) / size; }

constexpr size_t round_up(size_t count, size_t size) { return pieces(count, size) * size; }

/// The size of the fewest equal pieces, each of at most `limit`, that cover a positive `count`.
constexpr size_t even_piece(size_t count, size_t limit) { return pieces(count, pieces(count, limit)); }

}  // namespace firecrest
