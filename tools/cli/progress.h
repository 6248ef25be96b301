#pragma once

#include <string>
#include <string_view>

#include "core/base/error.h"
#include "tools/cli/platform.h"

namespace firecrest::cli {

/// One line on the standard error that is written over as the work goes on, and wiped at the end.
class Progress {
 public:
  explicit Progress(bool is_shown) : is_shown_(is_shown) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { draw(""); }

  void show(std::string_view stage) { draw(std::string(stage)); }
  void show(std::string_view stage, double fraction) {
    draw(concat({stage, " ", static_cast<int>(100 * fraction), "%"}));
  }

 private:
  void draw(std::string line) {
    if (!is_shown_ || line == line_) return;
    print_aside(concat({"\r", std::string(line_.size(), ' '), "\r", line}));
    line_ = std::move(line);
  }

  bool is_shown_;
  std::string line_;
};

}  // namespace firecrest::cli
