#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/base/byte_sink.h"
#include "tools/cli/model_input.h"

namespace firecrest::cli {

/// Files that appear together or not at all. Each is written under a temporary name in its final folder.
class StagedFiles {
 public:
  /// None of `inputs` is ever replaced. Throws where the main file could not be written.
  StagedFiles(std::filesystem::path main_path, InputFiles inputs);
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;
  /// Removes the temporaries.
  ~StagedFiles();

  /// Starts a file beside the main one, which must be the first. The sink lasts until the next call.
  std::unique_ptr<ByteSink> open(const std::string& file_name);
  /// Gives each file its name, the main one last. Where that fails, all is put back as it was.
  void commit();

  struct File {
    std::filesystem::path path;
    std::filesystem::path temporary;
    uint64_t bytes = 0;
  };
  const std::vector<File>& files() const { return files_; }

 private:
  class Sink;

  void check_replaceable(const std::filesystem::path& path) const;
  std::filesystem::path temporary_path() const;
  void write(std::span<const std::byte> bytes);
  void finish_file();
  void sync_folder() const;

  std::filesystem::path main_path_;
  InputFiles inputs_;
  std::vector<File> files_;
  /// The last of `files_`, while it is being written.
  std::FILE* stream_ = nullptr;
};

}  // namespace firecrest::cli
