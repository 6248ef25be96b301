#include "core/cpu/cpu_backend.h"
#include "tools/cli/platform.h"

// npx/library.js defines these.
extern "C" {
void host_write(int stream, const char* text, size_t size);
bool host_is_terminal();
int host_sync(int descriptor);
void host_remove_if_interrupted(const char* path);
void host_ignore_interruptions();
void host_send_part(const char* bytes, size_t size);
/// Returns the number of the reply's parts. The next two are about the first that is not taken yet.
int host_await_reply();
size_t host_reply_size();
void host_take_reply(char* into);
}

namespace firecrest::cli {

// Node has raised the limit on open files already, and npx/main.mjs handles the signals.
void prepare_process() {}

void print(std::string_view text) { host_write(1, text.data(), text.size()); }
void print_aside(std::string_view text) { host_write(2, text.data(), text.size()); }
bool is_aside_on_terminal() { return host_is_terminal(); }

int sync_file(int descriptor) { return host_sync(descriptor); }
void remove_if_interrupted(const std::string& path) { host_remove_if_interrupted(path.c_str()); }
void ignore_interruptions() { host_ignore_interruptions(); }

std::unique_ptr<Backend> make_tuned_backend() { return make_cpu_backend(1); }

bool has_runtime() { return true; }

std::vector<std::string> ask_runtime(const std::vector<std::string_view>& request) {
  for (const std::string_view part : request) host_send_part(part.data(), part.size());
  std::vector<std::string> reply(host_await_reply());
  for (std::string& part : reply) {
    part.resize(host_reply_size());
    host_take_reply(part.data());
  }
  return reply;
}

}  // namespace firecrest::cli
