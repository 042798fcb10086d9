import { testRules } from "./suite.js";

testRules("bubblewrap");
