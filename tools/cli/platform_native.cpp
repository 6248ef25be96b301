#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "core/base/error.h"
#include "tools/cli/platform.h"

namespace firecrest::cli {
namespace {

constexpr int interruptions[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

/// Enough to compare any two models that fit in WebAssembly. Past it an allocation fails, where the system
/// would grant it and later kill some process.
[[maybe_unused]] constexpr rlim_t max_memory_bytes = rlim_t{16} << 30;

/// A list that only grows at its head and is never freed, so that a handler may walk it at any moment.
struct Temporary {
  std::string path;
  const Temporary* next;
};
std::atomic<const Temporary*> temporaries = nullptr;

void clean_up_and_end(int signal) {
  for (const Temporary* file = temporaries; file; file = file->next) unlink(file->path.c_str());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void prepare_process() {
  for (const int signal : interruptions) {
    // As under nohup, one that the caller has turned off stays off.
    if (std::signal(signal, clean_up_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // A write past the limit on file sizes then fails like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  // Some models keep each tensor in a file of its own.
  rlimit open_files{};
  getrlimit(RLIMIT_NOFILE, &open_files);
  open_files.rlim_cur = open_files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &open_files);
  // ASan reserves terabytes of addresses, which would count.
#ifndef __SANITIZE_ADDRESS__
  rlimit memory{};
  getrlimit(RLIMIT_DATA, &memory);
  memory.rlim_cur = std::min(memory.rlim_cur, max_memory_bytes);
  setrlimit(RLIMIT_DATA, &memory);
#endif
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    fail(ErrorCode::invalid_input, {"Cannot write to the standard output: ", std::strerror(errno), "."});
}

void print_aside(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

bool is_aside_on_terminal() { return isatty(STDERR_FILENO) != 0; }

int sync_file(int descriptor) { return fsync(descriptor) == 0 ? 0 : errno; }

void remove_if_interrupted(const std::string& path) { temporaries = new Temporary{path, temporaries}; }

void ignore_interruptions() {
  for (const int signal : interruptions) std::signal(signal, SIG_IGN);
}

std::unique_ptr<Backend> make_tuned_backend() { return nullptr; }

bool has_runtime() { return false; }

std::vector<std::string> ask_runtime(const std::vector<std::string_view>& /*request*/) {
  fail(ErrorCode::internal, {"The native program has no JavaScript runtime."});
}

}  // namespace firecrest::cli
