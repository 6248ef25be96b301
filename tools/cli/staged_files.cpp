#include "tools/cli/staged_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include "tools/cli/platform.h"

namespace firecrest::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, std::string_view cause) {
  fail(ErrorCode::invalid_input, {"Cannot write ", path.string(), ": ", cause, "."});
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

/// Renames that are undone, latest first, unless they are kept.
class Renames {
 public:
  Renames() = default;
  Renames(const Renames&) = delete;
  Renames& operator=(const Renames&) = delete;
  ~Renames() {
    for (auto step = done_.rbegin(); step != done_.rend(); ++step)
      std::rename(step->second.c_str(), step->first.c_str());
  }

  /// Leaves the cause of a failure in `errno`.
  bool rename(const fs::path& from, const fs::path& to) {
    if (std::rename(from.c_str(), to.c_str()) != 0) return false;
    done_.emplace_back(from, to);
    return true;
  }
  void keep() { done_.clear(); }

 private:
  std::vector<std::pair<fs::path, fs::path>> done_;
};

}  // namespace

class StagedFiles::Sink final : public ByteSink {
 public:
  explicit Sink(StagedFiles& owner) : owner_(owner) {}
  void write(std::span<const std::byte> bytes) override { owner_.write(bytes); }

 private:
  StagedFiles& owner_;
};

StagedFiles::StagedFiles(fs::path main_path, InputFiles inputs)
    : main_path_(std::move(main_path)), inputs_(std::move(inputs)) {
  check_replaceable(main_path_);
  std::error_code ignored;
  if (!fs::is_directory(folder_of(main_path_), ignored)) refuse(main_path_, "Its folder does not exist");
}

StagedFiles::~StagedFiles() {
  if (stream_) std::fclose(stream_);
  for (const File& file : files_) unlink(file.temporary.c_str());
}

void StagedFiles::check_replaceable(const fs::path& path) const {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return;
  if (S_ISDIR(status.st_mode)) refuse(path, "It is a folder");
  if (!S_ISREG(status.st_mode)) refuse(path, "It is a pipe or a device");
  for (const auto& input : inputs_) {
    if (input->is(status))
      refuse(path, concat({"It is the same file as the input ", input->path(), ". Choose another name"}));
  }
}

fs::path StagedFiles::temporary_path() const {
  std::random_device random;
  return main_path_.parent_path() / concat({".firecrest-", random(), "-", random(), ".tmp"});
}

std::unique_ptr<ByteSink> StagedFiles::open(const std::string& file_name) {
  finish_file();
  File file{main_path_.parent_path() / file_name, temporary_path()};
  check_replaceable(file.path);
  remove_if_interrupted(file.temporary);
  stream_ = std::fopen(file.temporary.c_str(), "wbx");
  if (!stream_) refuse(file.path, std::strerror(errno));
  files_.push_back(std::move(file));
  return std::make_unique<Sink>(*this);
}

void StagedFiles::write(std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size())
    refuse(files_.back().path, std::strerror(errno));
  files_.back().bytes += bytes.size();
}

void StagedFiles::finish_file() {
  if (!stream_) return;
  const int error = std::fflush(stream_) != 0 ? errno : sync_file(fileno(stream_));
  if (error != 0) refuse(files_.back().path, std::strerror(error));
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) refuse(files_.back().path, std::strerror(errno));
}

void StagedFiles::commit() {
  finish_file();
  ignore_interruptions();
  Renames renames;
  std::vector<fs::path> old_parts;
  for (auto file = files_.rbegin(); file != files_.rend(); ++file) {
    // An earlier output needs its own parts for as long as its main file stands.
    const bool is_part = &*file != &files_.front();
    if (is_part && !renames.rename(file->path, old_parts.emplace_back(temporary_path())) && errno != ENOENT)
      refuse(file->path, std::strerror(errno));
    if (!renames.rename(file->temporary, file->path)) refuse(file->path, std::strerror(errno));
  }
  renames.keep();
  for (const fs::path& path : old_parts) unlink(path.c_str());
  sync_folder();
}

// The files are whole by now, so it is no failure where a file system cannot do this.
void StagedFiles::sync_folder() const {
  const int folder = ::open(folder_of(main_path_).c_str(), O_RDONLY);
  if (folder < 0) return;
  sync_file(folder);
  close(folder);
}

}  // namespace firecrest::cli
