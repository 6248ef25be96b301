#include "tools/cli/input_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "core/base/error.h"

namespace firecrest::cli {
namespace {

[[noreturn]] void refuse(std::string_view cause) { fail(ErrorCode::invalid_input, {cause, "."}); }

}  // namespace

InputFile::InputFile(std::string path) : path_(std::move(path)) {
  // Before opening, which would wait on a named pipe.
  if (stat(path_.c_str(), &status_) != 0) refuse(std::strerror(errno));
  if (S_ISDIR(status_.st_mode)) refuse("It is a folder, not a file");
  if (!S_ISREG(status_.st_mode)) refuse("It is a pipe or a device. Save its contents to a file first");
  descriptor_ = open(path_.c_str(), O_RDONLY);
  if (descriptor_ < 0) refuse(std::strerror(errno));
}

InputFile::~InputFile() { close(descriptor_); }

void InputFile::read(uint64_t offset, std::span<std::byte> into) const {
  while (!into.empty()) {
    const ssize_t count = pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
    // Weights are read long after the caller has opened the file, so this names it.
    if (count <= 0) {
      refuse(concat(
          {"Reading ", path_, " failed: ", count < 0 ? std::strerror(errno) : "it has become shorter"}));
    }
    offset += count;
    into = into.subspan(count);
  }
}

}  // namespace firecrest::cli
