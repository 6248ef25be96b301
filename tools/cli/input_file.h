#pragma once

#include <sys/stat.h>

#include <string>

#include "core/base/byte_source.h"

namespace firecrest::cli {

/// An open file. Its errors give only the cause, and leave it to the caller to name the file.
class InputFile final : public ByteSource {
 public:
  explicit InputFile(std::string path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() override;

  const std::string& path() const { return path_; }
  uint64_t size() const override { return status_.st_size; }
  void read(uint64_t offset, std::span<std::byte> into) const override;
  /// Whether `other` is the status of this very file, by whatever path or link.
  bool is(const struct stat& other) const {
    return other.st_dev == status_.st_dev && other.st_ino == status_.st_ino;
  }

 private:
  std::string path_;
  struct stat status_ = {};
  int descriptor_ = -1;
};

}  // namespace firecrest::cli
