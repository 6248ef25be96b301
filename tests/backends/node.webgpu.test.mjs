import { load } from "firecrest";
import { defineSuite, runModel } from "./support/suite.mjs";

await defineSuite("webgpu", (job) => runModel(load, job));
