#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/runtime/backend.h"

// All that differs between the native program and the one that Node runs.

namespace firecrest::cli {

void prepare_process();

/// To the standard output. Throws where that fails.
void print(std::string_view text);
/// To the standard error.
void print_aside(std::string_view text);
bool is_aside_on_terminal();

/// Waits until the file is on the disk. Returns 0, or an error's number.
int sync_file(int descriptor);
/// The file, which need not exist yet, is removed if a signal ends the process.
void remove_if_interrupted(const std::string& path);
/// From here on the process runs to its end, whatever signals ask it to stop.
void ignore_interruptions();

/// Null where there are only the reference kernels.
std::unique_ptr<Backend> make_tuned_backend();

/// Whether the package's JavaScript runtime is at hand.
bool has_runtime();
/// Sends the parts of a message to that runtime, and waits for those of its reply.
std::vector<std::string> ask_runtime(const std::vector<std::string_view>& request);

}  // namespace firecrest::cli
