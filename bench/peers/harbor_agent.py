"""The lightest agent that Harbor can run: it installs nothing, and runs what the model asks for."""

import asyncio
import json
import os
import urllib.request

from harbor.agents.base import BaseAgent
from harbor.agents.capabilities import AgentCapabilities


def ask(messages):
    request = urllib.request.Request(
        os.environ["INSTANT_MODEL_URL"] + "/chat/completions",
        json.dumps({"messages": messages}).encode(),
        {"content-type": "application/json"},
    )
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(request) as response:
        return json.load(response)["choices"][0]["message"]


class Agent(BaseAgent):
    capabilities = AgentCapabilities(skills=True)

    @staticmethod
    def name():
        return "instant"

    def version(self):
        return "1"

    async def setup(self, environment):
        pass

    async def run(self, instruction, environment, context):
        messages = [{"role": "user", "content": instruction}]
        while True:
            reply = await asyncio.to_thread(ask, messages)
            call = reply["tool_calls"][0]["function"]
            if call["name"] == "submit":
                return
            result = await environment.exec(json.loads(call["arguments"])["command"])
            messages += [reply, {"role": "tool", "content": result.stdout or ""}]
