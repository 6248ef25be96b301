#pragma once

namespace firecrest {

/// While one lives, `Dim::unknown` gives the same symbol each time. Symbols are never freed, so inference
/// that runs over and over, and keeps no unknown size, would otherwise take ever more memory.
class PassingUnknowns {
 public:
  PassingUnknowns();
  PassingUnknowns(const PassingUnknowns&) = delete;
  PassingUnknowns& operator=(const PassingUnknowns&) = delete;
  ~PassingUnknowns();
};

}  // namespace firecrest
