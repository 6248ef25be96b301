import assert from "node:assert/strict";
import { test } from "node:test";
import { checkLayers } from "../../tools/lint/layers.mjs";
import { folderWith } from "../js/support/fixtures.mjs";

/** The lines of the complaint about a tree with these files. */
function faultsOf(t, files) {
  try {
    checkLayers(folderWith(t, files), Object.keys(files));
    return [];
  } catch (error) {
    return error.message.split("\n").slice(1);
  }
}

test("a folder may use those below it, however far, and any library that is not reserved", (t) => {
  const files = {
    "core/cpu/a.cpp": '#include <vector>\n#include <xnnpack/dwconv.h>\n#include "core/base/error.h"',
    "js/image/a.ts": 'import { tensor } from "../index.js";\nimport "./b.js";',
    "js/graph/a.ts": 'import { Instance } from "../wasm/instance.js";',
    "demo/page/a.js": 'import { Graph } from "firecrest/graph";\nimport dagre from "@dagrejs/dagre";',
    "tools/a.mjs": 'import { create } from "webgpu";',
    "tests/a.cpp": '#include "core/cpu/steps.h"',
  };
  assert.deepEqual(faultsOf(t, files), []);
});

for (const [file, text, fault] of [
  ["core/kernels/a.h", '#include "core/graph/graph.h"', "core/kernels may not use core/graph/graph.h"],
  ["core/kernels/a.h", '#include "../graph/graph.h"', "core/kernels may not use core/graph/graph.h"],
  ["core/plan/a.cpp", '#include "core/passes/driver.h"', "core/plan may not use core/passes/driver.h"],
  ["core/runtime/a.cpp", '#include "core/cpu/steps.h"', "core/runtime may not use core/cpu/steps.h"],
  ["core/runtime/a.cpp", '#include "core/format/save.h"', "core/runtime may not use core/format/save.h"],
  ["core/ops/a.cpp", '#include "tests/support/a.h"', "core/ops may not use tests/support/a.h"],
  ["wasm/a.cpp", "#include <xnnpack.h>", "wasm may not use xnnpack.h"],
  ["js/a.ts", 'export * from "./graph/index.js";', "js may not use js/graph/index.js"],
  ["js/engine/a.ts", 'await import("../../webgpu/index.js");', "js may not use webgpu/index.js"],
  ["js/ort/a.ts", 'import {\n  Model,\n} from "../model.js";', "js/ort may not use js/model.js"],
  ["js/image/a.ts", 'import create from "firecrest:glue";', "js/image may not use firecrest:glue"],
  ["webgpu/a.ts", 'import type { A } from "../js/load.js";', "webgpu may not use js/load.js"],
  ["demo/a.js", '/** @import { A } from "../js/model.js" */', "demo may not use js/model.js"],
  ["tools/a.mjs", 'import "../dist/index.js";', "tools may not use dist/index.js"],
]) {
  test(`${file} may not say ${JSON.stringify(text)}`, (t) => {
    assert.deepEqual(faultsOf(t, { [file]: `// A comment\n\n${text}\n` }), [`${file}:3: ${fault}`]);
  });
}

test("a new folder of the core needs a row", (t) => {
  assert.deepEqual(faultsOf(t, { "core/new/a.h": "" }), [
    "core/new/a.h: its folder has no row in tools/lint/layers.mjs",
  ]);
});
