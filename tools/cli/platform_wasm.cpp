#include "core/cpu/cpu_backend.h"
#include "tools/cli/platform.h"

// npx/library.js defines these.
extern "C" {
void host_write(int stream, const char* text, size_t size);
bool host_is_terminal();
int host_sync(int descriptor);
void host_remove_if_interrupted(const char* path);
void host_ignore_interruptions();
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

}  // namespace firecrest::cli
