import { describeRealPrograms } from "./real-programs.js";

describeRealPrograms("bubblewrap", { whole: true });
