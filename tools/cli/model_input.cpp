#include "tools/cli/model_input.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace firecrest::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(std::string_view cause) { fail(ErrorCode::external_data, {cause, "."}); }
[[noreturn]] void refuse_as_outside() { refuse("It is outside the model's folder"); }

[[noreturn]] void blame_file(const std::string& path, const Error& error) {
  fail(error.code(), {"Cannot read ", path, ": ", error.what()});
}

fs::path real_path(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::canonical(path, error);
  if (error) refuse(error.message());
  return real;
}

/// A URL's scheme, or a drive letter.
bool starts_with_scheme(std::string_view location) {
  const auto is_in_scheme = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '+' || letter == '.' || letter == '-';
  };
  const auto end = std::ranges::find_if_not(location, is_in_scheme);
  return end != location.end() && *end == ':' && std::isalpha(static_cast<unsigned char>(location[0])) != 0;
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

fs::path sibling_of(const fs::path& model, std::string location) {
  if (location.find('\0') != std::string::npos) refuse("It names no file");
  // A model that was saved on Windows has backslashes.
  std::ranges::replace(location, '\\', '/');
  const fs::path relative = fs::path(location).lexically_normal();
  if (relative.empty()) refuse("It names no file");
  if (relative.is_absolute() || starts_with_scheme(location) || *relative.begin() == "..")
    refuse_as_outside();
  const fs::path folder = real_path(fs::absolute(model).parent_path());
  fs::path path = real_path(folder / relative);
  // In a hub's cache, the model and its data are both links into one other folder.
  if (!lies_in(path, folder) && !lies_in(path, real_path(model).parent_path())) refuse_as_outside();
  return path;
}

}  // namespace

ModelInput::ModelInput(const std::string& path, bool allows_newer_opsets) : path_(path) {
  try {
    file_ = std::make_unique<ModelFile>(files_.emplace_back(std::make_shared<InputFile>(path)));
    if (allows_newer_opsets) file_->allow_newer_opsets();
  } catch (const Error& error) {
    blame_file(path_, error);
  }
}

Graph ModelInput::import() {
  try {
    file_->check_supported();
    ExternalData external_data;
    for (const std::string& location : file_->external_locations())
      external_data[location] = open_external(location);
    file_->verify_tensors(external_data);
    return file_->import(external_data);
  } catch (const Error& error) {
    blame_file(path_, error);
  }
}

std::shared_ptr<const InputFile> ModelInput::open_external(const std::string& location) {
  try {
    const std::string path = sibling_of(path_, location);
    const auto known = std::ranges::find(files_, path, &InputFile::path);
    return known != files_.end() ? *known : files_.emplace_back(std::make_shared<InputFile>(path));
  } catch (const Error& error) {
    fail(ErrorCode::external_data, {"External data \"", location, "\": ", error.what()});
  }
}

uint64_t ModelInput::total_bytes() const {
  uint64_t bytes = 0;
  for (const auto& file : files_) bytes += file->size();
  return bytes;
}

}  // namespace firecrest::cli
