import { describeRealPrograms } from "./real-programs.js";

describeRealPrograms("docker", { whole: false });
