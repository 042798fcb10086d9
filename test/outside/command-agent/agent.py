"""A small agent that speaks Chat Completions. `bash` is a tool that Pawl knows, and `save` is not."""

import json
import os
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

base = urlsplit(os.environ["OPENAI_BASE_URL"])
task = sys.stdin.read()
rules = Path(os.environ["PAWL_RULES_FILE"]).read_text()
messages = [{"role": "system", "content": rules}, {"role": "user", "content": task}]

while True:
    connection = HTTPConnection(base.netloc)
    body = json.dumps({"model": "another", "messages": messages})
    connection.request("POST", f"{base.path}/chat/completions", body)
    answer = json.load(connection.getresponse())
    if "error" in answer:
        sys.exit(answer["error"]["message"])
    message = answer["choices"][0]["message"]
    messages.append(message)
    for call in message.get("tool_calls") or []:
        name, args = call["function"]["name"], json.loads(call["function"]["arguments"])
        if name == "submit":
            sys.exit(args.get("complaint"))
        if name == "save":
            output = str(Path(args["path"]).write_text(args["text"]))
        else:
            output = subprocess.getoutput(args["command"])
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": output})
    if not message.get("tool_calls"):
        break
