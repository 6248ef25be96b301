#include "tools/cli/output_files.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "tools/cli/npy.h"
#include "tools/cli/staged_files.h"
#include "tools/cli/text.h"

namespace firecrest::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t longest_stem = 120;

/// Windows takes these for devices, whatever follows the first dot.
bool names_device(const std::string& stem) {
  const std::string word = lowercase(stem.substr(0, stem.find('.')));
  const bool is_port = word.size() == 4 && (word.starts_with("com") || word.starts_with("lpt")) &&
                       std::isdigit(static_cast<unsigned char>(word[3])) != 0;
  return is_port || word == "con" || word == "prn" || word == "aux" || word == "nul";
}

/// A model chooses its names, so only characters that mean nothing to a file system or a shell are kept.
std::string safe_stem(const std::string& name) {
  std::string stem;
  for (const char letter : name.substr(0, longest_stem)) {
    const bool is_plain = std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
                          (!stem.empty() && (letter == '.' || letter == '-'));
    // So that "scores[0]" is scores_0.
    if (letter != ']') stem += is_plain ? letter : '_';
  }
  return stem.empty() || names_device(stem) ? "_" + stem : stem;
}

/// They differ in more than case, which many file systems ignore.
std::vector<std::string> file_names(const std::vector<OutputPart>& outputs) {
  std::vector<std::string> names(outputs.size());
  std::set<std::string> taken;
  // A name that is safe as it stands has the first claim to its file.
  for (const bool takes_unchanged : {true, false}) {
    for (size_t index = 0; index < outputs.size(); ++index) {
      const std::string stem = safe_stem(outputs[index].name);
      if (!outputs[index].tensor || (stem == outputs[index].name) != takes_unchanged) continue;
      names[index] = stem + ".npy";
      for (int copy = 2; !taken.insert(lowercase(names[index])).second; ++copy)
        names[index] = concat({stem, "-", copy, ".npy"});
    }
  }
  return names;
}

}  // namespace

void check_output_folder(const std::string& folder) {
  std::error_code ignored;
  if (fs::exists(folder, ignored) && !fs::is_directory(folder, ignored))
    fail(ErrorCode::invalid_input, {"Cannot write into ", folder, ": It is not a folder."});
}

std::vector<std::string> save_outputs(const Execution& execution, const StringTable& strings,
                                      const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail(ErrorCode::invalid_input, {"Cannot make the folder ", folder, ": ", error.message(), "."});

  const std::vector<std::string> names = file_names(execution.outputs);
  std::vector<std::string> paths(names.size());
  std::optional<StagedFiles> files;
  for (size_t index = 0; index < names.size(); ++index) {
    const std::optional<Tensor>& tensor = execution.outputs[index].tensor;
    if (!tensor) continue;
    paths[index] = (fs::path(folder) / names[index]).string();
    if (!files) files.emplace(paths[index], execution.files);
    write_npy(*tensor, strings, *files->open(names[index]));
  }
  if (files) files->commit();
  return paths;
}

}  // namespace firecrest::cli
