import { load } from "firecrest";
import { defineSuite, runModel } from "./support/suite.mjs";

await defineSuite("cpu", (job) => runModel(load, job));
