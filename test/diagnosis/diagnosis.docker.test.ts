import { testDiagnosis } from "./suite.js";

testDiagnosis("docker", 3);
