"""Answers one JSON request from standard input with what `swebench` makes of it."""

import contextlib
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def judge(cases):
    from swebench.harness.grading import get_eval_report
    from swebench.harness.log_parsers import PARSER_REGISTRY
    from swebench.types import TestSpec

    def one(case, file):
        lists = case["failToPass"], case["passToPass"]
        spec = TestSpec("id", "", [], "", "", *lists, case["parser"], "pass_and_fail")
        file.write_text(case["log"])
        report = get_eval_report(spec, {"instance_id": "id", "model_patch": ""}, file, False)
        statuses = PARSER_REGISTRY[case["parser"]](case["log"], spec)
        return {"resolved": report["id"]["resolved"], "statuses": statuses}

    with tempfile.TemporaryDirectory() as folder:
        return [one(case, Path(folder, "log")) for case in cases]


def evaluate(row, patches):
    import docker
    from swebench.harness.run_evaluation import run_instance
    from swebench.harness.utils import make_test_spec

    def one(name):
        prediction = {"instance_id": row["instance_id"], "model_patch": patches[name]}
        _, report = run_instance(make_test_spec(row), prediction, docker.from_env(), name, 300)
        log = next(Path("logs").glob(f"*/{name}/*/*/test_output.txt")).read_text()
        return name, {"resolved": report[row["instance_id"]]["resolved"], "log": log}

    with ThreadPoolExecutor(2) as pool:
        return dict(pool.map(one, patches))


def write_parquet(rows, path, compression):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path, compression=compression)


request = json.load(sys.stdin)
with contextlib.redirect_stdout(sys.stderr):
    answer = globals()[sys.argv[1]](**request)
json.dump(answer, sys.stdout)
