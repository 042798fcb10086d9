import { testDiagnosis } from "./suite.js";

testDiagnosis("bubblewrap", 16);
