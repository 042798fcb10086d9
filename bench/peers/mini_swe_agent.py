"""Runs episodes under mini-swe-agent, with its default model class and Docker environment."""

import json
import subprocess
import sys

from minisweagent.agents.default import DefaultAgent
from minisweagent.environments.docker import DockerEnvironment
from minisweagent.models.litellm_model import LitellmModel

job = json.loads(sys.argv[1])
containers = []
for _ in range(job["episodes"]):
    environment = DockerEnvironment(
        image=job["image"], cwd="/app", run_args=["--rm", "--network=none"]
    )
    containers.append(environment.container_id)
    model = LitellmModel(
        model_name="openai/instant",
        model_kwargs={"api_base": job["baseUrl"], "api_key": "none"},
        cost_tracking="ignore_errors",
    )
    agent = DefaultAgent(model, environment, system_template="Work.", instance_template="{{task}}")
    assert agent.run(job["instruction"])["exit_status"] == "Submitted"
    # It has no grader, so it gets the cheapest one: a single command in the agent's own container.
    assert environment.execute({"command": job["check"]})["returncode"] == 0
    # Its own clean-up runs in the background for ten seconds. This one is not timed.
    environment.container_id = None
subprocess.run(["docker", "rm", "--force", *containers], check=True, capture_output=True)
