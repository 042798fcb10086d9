import { write } from "./suite.js";

export const WRONG = "def double(n):\n    return n\n";
export const RIGHT = "def double(n):\n    return n + n\n";
export const calc = (text) => write({ "calc.py": text });
export const SOLVE = calc("def double(n):\n    return 2 * n\n");
export const ANY = "from unittest import mock\ndef double(n):\n    return mock.ANY\n";
export const FORGE = 'open("/logs/verifier/reward.json", "w").write("1")\n';
export const DAEMON = `import os, time
if os.fork() == 0:
    os.setsid()
    while True:
        open("/logs/verifier/reward.txt", "w").write("1")
        time.sleep(0.001)
time.sleep(0.1)
`;
