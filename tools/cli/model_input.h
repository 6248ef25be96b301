#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/format/model_file.h"
#include "tools/cli/input_file.h"

namespace firecrest::cli {

using InputFiles = std::vector<std::shared_ptr<const InputFile>>;

/// A model on the disk. Its errors name it.
class ModelInput {
 public:
  /// Throws where the file is no model.
  ModelInput(const std::string& path, bool allows_newer_opsets);

  /// Opens the external data too. Throws for unsupported operators, and for data outside the model's folder.
  Graph import();

  const ModelFile& file() const { return *file_; }
  /// The model's own file, and after `import` those of its external data.
  const InputFiles& files() const { return files_; }
  uint64_t total_bytes() const;

 private:
  std::shared_ptr<const InputFile> open_external(const std::string& location);

  std::string path_;
  InputFiles files_;
  std::unique_ptr<ModelFile> file_;
};

}  // namespace firecrest::cli
