#include <CLI/CLI.hpp>
#include <iostream>

#include "tools/cli/operator_list.h"

int main(int argc, char** argv) {
  CLI::App app("Tools for firecrest, a neural-network runtime.", "firecrest");
  app.set_version_flag("--version", FIRECREST_VERSION);
  app.require_subcommand(1);

  bool markdown = false;
  CLI::App* ops = app.add_subcommand("ops", "List the supported operators.");
  ops->add_flag("--markdown", markdown, "Write the list as a Markdown page.");
  ops->callback([&] {
    std::cout << (markdown ? firecrest::cli::operators_as_markdown() : firecrest::cli::operators_as_text());
  });

  CLI11_PARSE(app, argc, argv);
  return std::cout.flush() ? 0 : 1;
}
