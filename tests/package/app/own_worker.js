import * as firecrest from "firecrest";
import { check, describeFailure } from "./check.js";

check(firecrest).catch(describeFailure).then(postMessage);
