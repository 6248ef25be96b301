// The commands and their options. This is the only file that includes CLI11, which is long to compile.
#include <CLI/CLI.hpp>
#include <sstream>

#include "tools/cli/arguments.h"
#include "tools/cli/bench.h"
#include "tools/cli/compare.h"
#include "tools/cli/convert.h"
#include "tools/cli/inspection.h"
#include "tools/cli/operator_list.h"
#include "tools/cli/platform.h"
#include "tools/cli/run.h"
#include "tools/cli/text.h"

namespace firecrest::cli {
namespace {

/// As with diff.
enum ExitCode : int { success = 0, negative_answer = 1, failure = 2 };

void complain(std::string_view message) { print_aside(concat({"firecrest: ", printable(message), "\n"})); }

/// It takes one value each time, and takes it whole: a model's names may hold any character.
CLI::Option* add_repeated(CLI::App& command, const char* name, const char* form, Strings& values,
                          const char* help) {
  return command.add_option(name, values, help)->type_name(form)->allow_extra_args(false);
}

void add_opset_flag(CLI::App& command, bool& allows_newer_opsets) {
  command.add_flag("--allow-newer-opset", allows_newer_opsets, "Try an opset that is newer than any known.");
}

struct SizeArguments {
  void add_to(CLI::App& command) {
    add_repeated(command, "--dim", "NAME=SIZE", dimensions, "Fix every input axis of this name: batch=1.");
    add_repeated(command, "--shape", "INPUT=SHAPE", shapes,
                 "Fix an input's shape: pixels=1x3x224x224. A ? leaves an axis as it is.");
  }
  FixedSizes parse() const { return parse_sizes(dimensions, shapes); }

  Strings dimensions;
  Strings shapes;
};

struct FeedArguments {
  void add_to(CLI::App& command) {
    add_repeated(command, "--input", "INPUT=FILE", files, "Feed a .npy file. Other inputs are seeded.");
    command.add_option("--seed", seed, "The seed of the inputs.")->capture_default_str();
    add_repeated(command, "--range", "INPUT=LOW..HIGH", ranges, "Draw an input's values from this range.");
    sizes.add_to(command);
  }
  FeedOptions parse() const { return {seed, sizes.parse(), parse_ranges(ranges), parse_files(files)}; }

  uint64_t seed = 0;
  SizeArguments sizes;
  Strings ranges;
  Strings files;
};

struct Verbosity {
  void add_to(CLI::App& command) {
    CLI::Option* quiet = command.add_flag("-q,--quiet", is_quiet, "Print nothing but errors.");
    command.add_flag("--progress", forces_progress, "Show progress even where stderr is no terminal.")
        ->excludes(quiet);
  }
  bool shows_progress() const { return forces_progress || (!is_quiet && is_aside_on_terminal()); }
  void report(std::string_view text) const {
    if (!is_quiet) print(text);
  }

  bool is_quiet = false;
  bool forces_progress = false;
};

/// CLI11's own range checks let NaN through.
CLI::Validator number_from(double lowest, const char* expectation) {
  const auto check = [=](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value >= lowest && value < 0x1p63 ? "" : concat({"It must be ", expectation, "."});
  };
  return {check, ""};
}

class ConvertCommand {
 public:
  explicit ConvertCommand(CLI::App& command) {
    command.add_option("model", options_.input, "An ONNX or .crest file.")->required();
    command.add_option("-o,--output", options_.output, "The .crest or .onnx file to write.")->required();
    command.add_option("--format", options_.format, "By default, the output's extension tells.")
        ->transform(CLI::IsMember({"crest", "onnx"}, CLI::ignore_case));
    sizes_.add_to(command);
    add_repeated(command, "--cut-input", "VALUE", options_.cut.inputs, "Make this inner value an input.");
    add_repeated(command, "--cut-output", "VALUE", options_.cut.outputs,
                 "Make this value an output, in place of the model's own.");
    add_repeated(command, "--skip", "NAME,...", options_.skipped,
                 "Leave out passes or rules, which `firecrest passes` lists.")
        ->delimiter(',');
    command.add_option("--stop-after", options_.max_rewrites, "Make only so many rewrites.")->type_name("N");
    command.add_option("--quantize", scheme_, "Store weights in 8 or 4 bits, and report the error.")
        ->transform(CLI::IsMember(schemes_, CLI::ignore_case));
    command.add_option("--block-size", block_size_, "With int4: the weights that share a scale.")
        ->check(CLI::IsMember({16, 32, 64, 128, 256}))
        ->needs("--quantize")
        ->capture_default_str();
    command.add_flag("--float16", options_.float16_weights, "Store weights as float16.");
    const std::map<std::string, double> units = {
        {"b", 1}, {"kb", 1e3}, {"mb", 1e6}, {"gb", 1e9}, {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}};
    command.add_option("--split", max_file_bytes_, "Keep each file within this size: 25MiB, 25MB, or bytes.")
        ->transform(CLI::AsNumberWithUnit(units).description(""))
        ->check(number_from(1, "a size of at least one byte"))
        ->type_name("SIZE");
    add_opset_flag(command, options_.allows_newer_opsets);
    verbosity_.add_to(command);
  }

  ExitCode run() {
    options_.sizes = sizes_.parse();
    if (!scheme_.empty()) options_.quantization = {schemes_.at(scheme_), block_size_};
    options_.measures_outputs = !verbosity_.is_quiet;
    options_.max_file_bytes = static_cast<uint64_t>(max_file_bytes_);
    options_.shows_progress = verbosity_.shows_progress();
    verbosity_.report(convert_model(options_));
    return success;
  }

 private:
  ConvertOptions options_;
  SizeArguments sizes_;
  Verbosity verbosity_;
  double max_file_bytes_ = 0;
  const std::map<std::string, QuantizationScheme> schemes_ = {
      {"int8", QuantizationScheme::int8},
      {"int8-dynamic", QuantizationScheme::int8_dynamic},
      {"int4", QuantizationScheme::int4}};
  std::string scheme_;
  int64_t block_size_ = WeightQuantization().block_size;
};

class InspectCommand {
 public:
  explicit InspectCommand(CLI::App& command) {
    command.add_option("model", path_, "An ONNX or .crest file.")->required();
    CLI::Option* json = command.add_flag("--json", is_json_, "Write JSON.");
    command.add_flag("--dot", is_dot_, "Write the graph for Graphviz.")->excludes(json);
    add_opset_flag(command, allows_newer_opsets_);
    sizes_.add_to(command);
  }

  ExitCode run() const {
    const Inspection inspection = inspect_model(path_, sizes_.parse(), allows_newer_opsets_);
    print((is_json_ ? inspection_as_json : is_dot_ ? inspection_as_dot : inspection_as_text)(inspection));
    if (inspection.problem.empty()) return success;
    complain(inspection.problem);
    return negative_answer;
  }

 private:
  std::string path_;
  SizeArguments sizes_;
  bool is_json_ = false;
  bool is_dot_ = false;
  bool allows_newer_opsets_ = false;
};

class CompareCommand {
 public:
  explicit CompareCommand(CLI::App& command) {
    command.add_option("A", options_.first, "The oracle. It runs unoptimised, on the reference kernels.")
        ->required();
    command.add_option("B", options_.second, "The model to check. It runs as `load` would run it.")
        ->required();
    command.add_flag("--as-written", options_.is_second_as_written, "Run B just as A runs.");
    feeds_.add_to(command);
    command
        .add_option("--tolerance", options_.relative_tolerance, "The largest relative L2 error that passes.")
        ->check(number_from(0, "0 or more"))
        ->capture_default_str();
    command
        .add_option("--absolute", options_.absolute_tolerance, "An output with no larger error passes too.")
        ->check(number_from(0, "0 or more"))
        ->capture_default_str();
    add_opset_flag(command, options_.allows_newer_opsets);
    verbosity_.add_to(command);
  }

  ExitCode run() {
    options_.feeds = feeds_.parse();
    options_.shows_progress = verbosity_.shows_progress();
    const Comparison comparison = compare_models(options_);
    verbosity_.report(comparison.report);
    return comparison.matches ? success : negative_answer;
  }

 private:
  CompareOptions options_;
  FeedArguments feeds_;
  Verbosity verbosity_;
};

struct ExecutionArguments {
  void add_to(CLI::App& command) {
    command.add_option("model", options.model, "An ONNX or .crest file.")->required();
    feeds.add_to(command);
    command.add_option("--backend", options.backend, "Where the model runs.")
        ->transform(CLI::IsMember({"auto", "cpu", "webgpu", "reference"}, CLI::ignore_case))
        ->capture_default_str();
    command.add_option("--threads", options.threads, "By default, what suits the machine and the model.")
        ->check(CLI::Range(1, 64));
    command.add_option("--simd", options.simd, "The instruction set.")
        ->transform(CLI::IsMember({"auto", "baseline", "relaxed"}, CLI::ignore_case))
        ->capture_default_str();
    command.add_flag("--no-optimize", options.skips_optimizing, "Leave out the passes.");
    add_opset_flag(command, options.allows_newer_opsets);
    verbosity.add_to(command);
  }
  const ExecutionOptions& parse() {
    options.feeds = feeds.parse();
    options.shows_progress = verbosity.shows_progress();
    return options;
  }

  ExecutionOptions options;
  FeedArguments feeds;
  Verbosity verbosity;
};

class RunCommand {
 public:
  explicit RunCommand(CLI::App& command) {
    command.add_option("-o,--output", folder_, "Save each output here as a .npy file.")->type_name("FOLDER");
    arguments_.add_to(command);
  }

  ExitCode run() {
    arguments_.verbosity.report(run_model(arguments_.parse(), folder_));
    return success;
  }

 private:
  ExecutionArguments arguments_;
  std::string folder_;
};

class BenchCommand {
 public:
  explicit BenchCommand(CLI::App& command) {
    CLI::Option* runs = command.add_option("--runs", repetitions_.runs, "Time exactly so many runs.")
                            ->check(number_from(1, "1 or more"));
    command.add_option("--seconds", repetitions_.seconds, "Time runs for so long, and at least 5 of them.")
        ->check(number_from(0, "0 or more"))
        ->excludes(runs)
        ->capture_default_str();
    command.add_option("--warmup", repetitions_.warmup, "The runs between the first and the timed ones.")
        ->check(number_from(0, "0 or more"))
        ->capture_default_str();
    command.add_flag("--profile", repetitions_.profiles, "Time each operator too.");
    command.add_flag("--json", is_json_, "Write JSON.");
    arguments_.add_to(command);
  }

  ExitCode run() {
    const std::string report = bench_model(arguments_.parse(), repetitions_, is_json_);
    // With --json, --quiet can only be meant for the progress.
    is_json_ ? print(report) : arguments_.verbosity.report(report);
    return success;
  }

 private:
  ExecutionArguments arguments_;
  Repetitions repetitions_;
  bool is_json_ = false;
};

/// The native program lists such a command too, and refuses it before it looks at any argument.
CLI::App& add_runtime_command(CLI::App& app, const std::string& name, const std::string& description) {
  if (has_runtime()) return *app.add_subcommand(name, description);
  return *app.add_subcommand(name, "Only in `npx firecrest`.")->preparse_callback([name](size_t) {
    fail(ErrorCode::invalid_input,
         {"`", name, "` needs the WebAssembly runtime, which this native program lacks. Use `npx firecrest ",
          name, "`."});
  });
}

ExitCode run(int argc, char** argv) {
  CLI::App app("Tools for firecrest, a neural-network runtime.", "firecrest");
  app.set_version_flag("--version", FIRECREST_VERSION);
  app.require_subcommand(1);
  ConvertCommand convert(*app.add_subcommand("convert", "Optimise a model, and write it as .crest or ONNX."));
  InspectCommand inspect(*app.add_subcommand("inspect", "Show a model's signature, operators and costs."));
  CompareCommand compare(*app.add_subcommand("compare", "Run two models and show how their outputs differ."));
  RunCommand run(add_runtime_command(app, "run", "Run a model, and show or save its outputs."));
  BenchCommand bench(add_runtime_command(app, "bench", "Time a model's load and runs."));
  app.add_subcommand("passes", "List the passes and their rules.");
  bool is_markdown = false;
  app.add_subcommand("ops", "List the supported operators.")
      ->add_flag("--markdown", is_markdown, "Write the list as a Markdown page.");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream help;
    app.exit(request, help, help);
    print(help.str());
    return success;
  } catch (const CLI::ParseError& error) {
    complain(error.what());
    print_aside("Run with --help for more information.\n");
    return failure;
  }
  if (app.got_subcommand("convert")) return convert.run();
  if (app.got_subcommand("inspect")) return inspect.run();
  if (app.got_subcommand("compare")) return compare.run();
  if (app.got_subcommand("run")) return run.run();
  if (app.got_subcommand("bench")) return bench.run();
  if (app.got_subcommand("passes")) print(passes_as_text());
  if (app.got_subcommand("ops")) print(is_markdown ? operators_as_markdown() : operators_as_text());
  return success;
}

}  // namespace
}  // namespace firecrest::cli

int main(int argc, char** argv) {
  using namespace firecrest::cli;
  prepare_process();
  try {
    return run(argc, argv);
  } catch (const std::bad_alloc&) {
    complain("There is not enough memory.");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return failure;
}
