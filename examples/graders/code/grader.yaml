output: solution.py
contract: The file defines the function that the task names, and it returns what its docstring asks for.
always: [does-not-run]
detectors:
  does-not-run:
    failure: The file does not parse, raises an error as it loads, or lacks the function.
    hint: Import the file once before you submit.
    script: |
      #!/usr/bin/env python3
      import os, re
      name = re.search(r"`(\w+)`", open(os.environ["INSTRUCTION"]).read())[1]
      try:
          names = {"__name__": "solution"}
          exec(open(os.environ["OUTPUT"]).read(), names)
          print("\nclean" if callable(names[name]) else f"\ndrawback: {name} is no function")
      except BaseException as error:
          print(f"\ndrawback: {type(error).__name__}: {error}")
