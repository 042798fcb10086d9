#!/usr/bin/env python3
# The start of each detector of the code example: it reads the solution, and can call it.
import ast, copy, os, random, re, signal, sys

source = open(os.environ["OUTPUT"]).read()
instruction = open(os.environ["INSTRUCTION"]).read()
name = re.search(r"`(\w+)`", instruction)[1]
task = re.findall(r"(?s)(?:'''|\"\"\")(.*?)(?:'''|\"\"\")", instruction)[-1].lower()
tree = ast.parse(source)
function = [n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name == name][-1]
parameters = [argument.arg for argument in function.args.args]


def answer(word, why=""):
    print(f"\n{word}: {why}", flush=True)
    os._exit(0)


def nodes(kind, within=tree):
    return [node for node in ast.walk(within) if isinstance(node, kind)]


def says(words):
    return re.search(rf"\b({words})", task) is not None


draw = random.Random(0)
several = lambda make: [make() for _ in range(draw.randint(3, 6))]
number = lambda: draw.randint(1, draw.choice([4, 12, 30]))
signed = lambda: draw.randint(-3, 9)
word = lambda: draw.choice(["ab", "abba", "Hello World 42", "a_b", "1010", "zebra", "aab c", "7", "AC", "abbb"])
MAKERS = {
    "number": number,
    "text": word,
    "list": lambda: several(signed),
    "tuple": lambda: tuple(several(number)),
    "texts": lambda: several(word),
    "pairs": lambda: several(lambda: (number(), number())),
    "table": lambda: {word(): number() for _ in range(4)},
}


def kinds_of(parameter):
    """The likely types of an argument, going by its name and the task's words."""
    if re.search("str|text|word|^s\\d?$|^ch", parameter, re.I):
        return ["text", "texts"]
    if re.search("dict|^d\\d?$", parameter, re.I):
        return ["table"]
    if re.search("tup", parameter, re.I):
        return ["tuple", "pairs"]
    if re.search("list|arr|nums|lst|items|values|numbers", parameter, re.I):
        return ["pairs", "list"] if says("tuples|lists of|of lists|sublist") else ["list", "texts", "pairs"]
    return ["number", "list", "text"]


def calls(count=40):
    """Pairs of guessed arguments and results. It abstains if no guess suits the function."""
    def stop(*_):
        raise TimeoutError()

    signal.signal(signal.SIGVTALRM, stop)
    names = {"__name__": "solution"}
    exec(compile(tree, "solution", "exec"), names)
    for guess in range(3):
        kinds = [(kinds_of(parameter) * 3)[guess] for parameter in parameters]
        made, failures = [], 0
        while len(made) < count and failures < 8:
            arguments = [MAKERS[kind]() for kind in kinds]
            if len(arguments) > 1 and kinds[0] != "number" and parameters[1] in ("n", "size"):
                arguments[1] = draw.choice([len(arguments[0]), len(arguments[0]), 2])
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
            try:
                made.append((arguments, names[name](*copy.deepcopy(arguments))))
            except Exception:
                failures += 1
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if len(made) == count:
            return made
    answer("abstain", "no guessed arguments suit it")

