import { testRules } from "./suite.js";

testRules("docker");
