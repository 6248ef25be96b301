#include "core/onnx/foreign_files.h"

#include <algorithm>
#include <string>

#include "core/base/error.h"

namespace firecrest::onnx {
namespace {

using namespace std::string_view_literals;

struct Signature {
  size_t offset;
  std::string_view magic;
  std::string_view kind;
  std::string_view advice;
};

constexpr std::string_view export_from_pytorch = "Export it with torch.onnx.export.";
constexpr std::string_view export_to_onnx = "Export the model to ONNX.";

constexpr Signature git_pointer = {0, "version https://git-lfs", "a Git LFS pointer",
                                   "Run \"git lfs pull\" to fetch the real file."};
constexpr Signature page = {0, "<", "an HTML page",
                            "The server may answer unknown paths with its index page or an error page."};

constexpr Signature signatures[] = {
    {4, "ORTM", "in ONNX Runtime's .ort format", "Load the .onnx file that it was made from."},
    {4, "TFL3", "a TensorFlow Lite model", "Convert it to ONNX, for example with tf2onnx."},
    // The upper half of a 64-bit length, then the JSON header that it measures.
    {4, "\0\0\0\0{"sv, "a safetensors file (weights with no graph)", export_to_onnx},
    {0, "PK\x03\x04", "a zip archive, such as a PyTorch checkpoint", export_from_pytorch},
    {0, "\x80\x02", "a Python pickle, such as a PyTorch checkpoint", export_from_pytorch},
    {0, "\x89HDF", "an HDF5 file, such as a Keras model", export_to_onnx},
    {0,
     "\x89"
     "CREST",
     "a .crest file whose line ends were changed", "Copy it again, as binary data."},
    {0, "GGUF", "a GGUF file", export_to_onnx},
    {0, "\x1f\x8b", "gzip data", "Decompress it, or serve it with Content-Encoding: gzip."},
    git_pointer,
    {0, "<?xml", "an XML document", "It may be a server's error page."},
    page,
    {0, "{", "JSON text", "It may be a configuration file or a server's error message."},
};

std::string_view without_leading_space(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

std::string start_of(const ByteSource& source) {
  std::string start(std::min<uint64_t>(source.size(), 256), '\0');
  source.read(0, std::as_writable_bytes(std::span(start)));
  return start;
}

/// Weights can start with "<", so this asks for more.
bool starts_page(std::string text) {
  for (char& letter : text)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return text.starts_with("<!doctype html") || text.starts_with("<html>") || text.starts_with("<html ");
}

}  // namespace

void refuse_if_foreign(const ByteSource& source) {
  if (source.size() == 0) fail(ErrorCode::invalid_model, {"The file is empty (0 bytes), not an ONNX model."});
  const std::string start = start_of(source);
  for (const Signature& signature : signatures) {
    const std::string_view place =
        signature.offset == 0 ? without_leading_space(start)
                              : std::string_view(start).substr(std::min(signature.offset, start.size()));
    if (place.starts_with(signature.magic)) {
      fail(ErrorCode::invalid_model,
           {"The file is ", signature.kind, ", not an ONNX model. ", signature.advice});
    }
  }
}

void refuse_if_not_weights(std::string_view location, const ByteSource& source) {
  const std::string start(without_leading_space(start_of(source)));
  if (!starts_page(start) && !start.starts_with(git_pointer.magic)) return;
  const Signature& found = start[0] == '<' ? page : git_pointer;
  fail(ErrorCode::external_data,
       {"The external data \"", location, "\" is ", found.kind, ". ", found.advice});
}

}  // namespace firecrest::onnx
