#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/base/byte_source.h"
#include "core/format/save.h"

namespace firecrest::test {

inline std::shared_ptr<const ByteSource> source_of(std::string_view bytes) {
  return std::make_shared<MemorySource>(std::as_bytes(std::span(bytes)));
}

/// Appends to a string that outlives it.
class StringSink final : public ByteSink {
 public:
  explicit StringSink(std::string& bytes) : bytes_(bytes) {}
  void write(std::span<const std::byte> bytes) override {
    bytes_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }

 private:
  std::string& bytes_;
};

/// `save` is `save_crest` or `save_onnx`.
inline std::string saved_in_one_file(decltype(save_crest) save, const Graph& graph,
                                     const SaveOptions& options = {}) {
  std::string bytes;
  save(graph, options, [&](const std::string& /*name*/) { return std::make_unique<StringSink>(bytes); });
  return bytes;
}

}  // namespace firecrest::test
