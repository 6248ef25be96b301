import { load } from "firecrest";
import { leastDevice } from "../../tools/conformance/device.mjs";
import { defineSuite, runModel } from "./support/suite.mjs";

const device = await leastDevice();
await defineSuite("webgpu", (job) => runModel(load, { ...job, options: { ...job.options, device } }));
