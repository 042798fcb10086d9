# What the simulated proposer offers for code, in this order. Each script follows solution_tools.py.
ignores-input:
  failure: The result does not depend on the arguments.
  hint: Call the function with several inputs, and see that each gives its own result.
  script: |
    if not any(node.value for node in nodes(ast.Return, function)) and not nodes(ast.Yield, function):
        answer("drawback", "it returns nothing")
    read = {node.id for node in nodes(ast.Name, function) if isinstance(node.ctx, ast.Load)}
    for parameter in parameters:
        if parameter not in read and parameter not in ("n", "size"):
            answer("drawback", f"it never reads {parameter}")
    results = [result for _, result in calls()]
    rare = isinstance(results[0], bool) or results[0] in (None, 0, [], (), "")
    if len(set(map(repr, results))) == 1 and not rare:
        answer("drawback", f"it gave {results[0]!r} for 40 different inputs")
    answer("clean")

breaks-promise:
  failure: The result lacks a property that the task's words promise.
  hint: Read the task again, and check one result against it by hand.
  script: |
    made = calls()
    results = [result for _, result in made]
    sized = lambda value: isinstance(value, (list, tuple, str))
    numbers = [result for result in results if type(result) in (int, float)]
    if all(arguments and repr(arguments[0]) == repr(result) for arguments, result in made):
        if says("sort|reverse|swap|rotate|sum|square|cube|multipl"):
            answer("drawback", "it returns its input unchanged")
    if says("check (whether|if)") and len(set(map(repr, results))) > 3:
        answer("drawback", "a check must answer yes or no")
    positive = not any(re.search(r"-\d", repr(arguments)) for arguments, _ in made)
    if says("count|number of") or (positive and says("sum|area|volume|perimeter|product|n-?th")):
        if any(n < 0 for n in numbers) and not says("difference|negative"):
            answer("drawback", "it gave a negative amount")
    if says("count|n-?th .*number") and any(n != int(n) for n in numbers):
        answer("drawback", "it gave a fraction for a whole amount")
    for arguments, result in made:
        first = arguments[0] if arguments else None
        if not (sized(first) and sized(result)):
            continue
        if says("remove") and len(result) > len(first):
            answer("drawback", "removing made it longer")
        if says("(sort|reverse|swap|rotate|interchange) ") and not says("sorted|sublist|each"):
            if len(parameters) == 1 and sorted(map(repr, result)) != sorted(map(repr, first)):
                answer("drawback", "it lost or invented elements")
        if says("sort a (given )?(list|array) of elements") and list(result) != sorted(first):
            answer("drawback", "the result is not sorted")
    answer("clean")

suspect-idiom:
  failure: A common idiom is slightly off, as in a count that starts at 1.
  hint: Check each starting value, bound and comparison on the smallest input.
  script: |
    code = re.sub(r"(?s)'''.*?'''|\"\"\".*?\"\"\"", "", source)
    code = re.sub(r"[ \t]", "", re.sub("#.*", "", code))
    for pattern, why in [
        (r"(?mi)^(\w*(?:count|cnt|ctr|sum|total|res|ans)\w*)=[12];?$(?s:.*)\1(\+=|=\1\+)", "a sum starts above 0"),
        (r"(?m)^(\w+)=[02];?$(?!(?s:.*)\1(\+=|=\1\+))(?s:.*)\1(\*=|=\1\*)", "a product does not start at 1"),
        (r"(?i)(count|cnt|ctr)\w*(-=1|\+=2|=\w*(count|cnt|ctr)\w*(-1|\+2))", "a count does not go up by one"),
        (r"(?i)(sum|total)\w*-=", "a sum goes down"),
        (r"\w\*\w+\)?[=!]=[01]\b", "a product is tested as a remainder would be"),
        (r"%2\)?[=!]=2" + ("|%3" if says("even|odd") else ""), "a parity test is off"),
        (r"\[::-2\]|,-2,-1\)|,-1,-2\)", "a backward step is off"),
        (r"[%/]11\b" if says("digit") else "(?!)", "digits are taken in base 11"),
        (r"len\(\w+\)\+1\):\n.*\[\w\]", "a loop runs past the end"),
    ]:
        if re.search(pattern, code):
            answer("drawback", why)
    answer("clean")

contradicts-task:
  failure: The code does the opposite of what the task's words ask for.
  hint: Compare each min, max, any, all and comparison with the task's words.
  script: |
    used = {node.id for node in nodes(ast.Name)}
    high, low = says("max|largest|longest|highest|greatest"), says("min|smallest|shortest|lowest")
    if high and not low and "min" in used and "max" not in used:
        answer("drawback", "it takes a minimum where the task wants a maximum")
    if low and not high and "max" in used and "min" not in used:
        answer("drawback", "it takes a maximum where the task wants a minimum")
    if says("all ") and says("check") and "any" in used and "all" not in used:
        answer("drawback", "it asks for any where the task says all")
    body = ast.unparse(function.body[1:])
    for wanted, other, tests in [("even", "odd", "== 1|!= 0"), ("odd", "even", "== 0|!= 1")]:
        if says(wanted) and not says(f"{other}|remove") and re.search(f"% 2 ({tests})", body):
            answer("drawback", f"it looks for {other} numbers")
    for wanted, other, test in [("negative", "positive", ">=? 0"), ("positive", "negative", "<=? 0")]:
        if says(f"{wanted} (numbers|elements)") and not says(other) and re.search(test, body):
            answer("drawback", f"it looks for {other} numbers")
    if says("circle|sphere|cylinder|cone") and not re.search(r"pi|3\.1415|22 / 7", body, re.I):
        answer("drawback", "a round shape is measured without an exact pi")
    answer("clean")

dead-code:
  failure: Part of the function never runs, or what it computes is never used.
  hint: Remove what is never reached or read, or mend the condition before it.
  script: |
    read = {node.id for node in nodes(ast.Name, function) if isinstance(node.ctx, ast.Load)}
    for node in nodes(ast.Assign, function):
        if isinstance(node.targets[0], ast.Name) and node.targets[0].id not in read:
            answer("drawback", f"{node.targets[0].id} is never read")
    ran = set()
    def note(frame, event, _):
        if frame.f_code.co_filename == "solution":
            ran.add(frame.f_lineno)
            return note
    sys.settrace(note)
    calls()
    sys.settrace(None)
    for loop in nodes((ast.For, ast.While), function):
        if loop.body[0].lineno not in ran:
            answer("drawback", f"the loop on line {loop.lineno} never runs")
    answer("clean")
