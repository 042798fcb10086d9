"""Runs GEPA's own search loop. Scores and edits come from the simulator, one JSON line each way."""

import json
import sys

import gepa


def send(**message):
    print(json.dumps(message), flush=True)


def ask(**message):
    send(**message)
    answer = sys.stdin.readline()
    if not answer:
        sys.exit("The simulator has gone.")
    return json.loads(answer)


class Adapter:
    def evaluate(self, batch, candidate, capture_traces=False):
        scores = ask(kind="evaluate", candidate=candidate, tasks=batch)
        return gepa.EvaluationBatch(
            outputs=scores, scores=scores, trajectories=scores if capture_traces else None
        )

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        return {name: [{"scores": eval_batch.scores}] for name in components_to_update}

    def propose_new_texts(self, candidate, reflective_dataset, components_to_update):
        return ask(kind="propose", candidate=candidate, components=components_to_update)


class Silence:
    def log(self, message):
        pass


while line := sys.stdin.readline():
    result = gepa.optimize(adapter=Adapter(), logger=Silence(), **json.loads(line))
    send(kind="selected", candidate=result.best_candidate)
