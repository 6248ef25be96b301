#pragma once

namespace firecrest {

/// The lean binary has what common vision, text and speech models need. It differs from the full one only in
/// the tables that read this, which it compiles anew; the linker then drops all that they leave out.
#ifdef FIRECREST_LEAN
constexpr bool is_full_edition = false;
#else
constexpr bool is_full_edition = true;
#endif

}  // namespace firecrest
