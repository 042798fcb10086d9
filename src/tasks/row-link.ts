/**
 * Python that joins a row's tests to its solution, which runs in another process. Data is copied,
 * so the tests compare plain values. Any other object stays where it is, behind a `Remote`.
 */
export const LINK = `
SCALARS = {type(None), bool, int, float, complex, str, bytes}
MUTABLE = (list, dict, set, bytearray)


def items(value):
    return (list(value),)


def pairs(value):
    return (list(value.items()),)


def reduced(value):
    return value.__reduce__()[1]


# The classes that travel as data, each with the arguments that make it again.
DATA = {
    **{("builtins", name): items for name in ("list", "tuple", "set", "frozenset", "bytearray")},
    **{("datetime", name): reduced for name in ("date", "time", "datetime", "timedelta", "timezone")},
    ("builtins", "dict"): pairs,
    ("builtins", "range"): reduced,
    ("builtins", "slice"): reduced,
    ("collections", "OrderedDict"): pairs,
    ("collections", "Counter"): lambda value: (dict(value),),
    ("collections", "defaultdict"): lambda value: (value.default_factory, dict(value)),
    ("collections", "deque"): lambda value: (list(value), value.maxlen),
    ("decimal", "Decimal"): reduced,
    ("fractions", "Fraction"): lambda value: (value.numerator, value.denominator),
    ("array", "array"): lambda value: (value.typecode, value.tolist()),
}
VIEWS = {type({}.keys()): "keys", type({}.items()): "items"}
BASES = {base.__name__: base for base in (int, float, complex, str, bytes, tuple, frozenset, *MUTABLE)}


class Remote:
    """It is shown no value that it is compared with, unless it has given that value first."""

    def __init__(self, link, handle):
        vars(self).update(_link=link, _handle=handle)

    def __call__(self, *args, **kwargs):
        result, after = self._link.ask("__call__", self, args, kwargs)
        given = (*args, *kwargs.values())
        for index, value in after:
            if value != given[index]:
                given[index].clear()
                (given[index].update if isinstance(value, (dict, set)) else given[index].extend)(value)
        return result[0] if type(result) is tuple else given[result]


def converts_to(remote, value):
    try:
        kind = float if type(value) is int else type(value)
        return kind in BASES.values() and kind(remote) == value
    except Exception:
        return False


def forward(name, compares):
    def method(self, *args):
        if compares and type(args[0]) is not Remote:
            if name not in ("__eq__", "__ne__") or not converts_to(self, args[0]):
                return NotImplemented
        return self._link.ask(name, self, *args)

    return method


OPERATIONS = {
    "getattr": getattr, "setattr": setattr, "iter": iter, "next": next, "len": len, "bool": bool,
    "str": str, "repr": repr, "hash": hash, "int": int, "float": float, "abs": abs, "dir": dir,
    "instancecheck": lambda kind, value: isinstance(value, kind),
    **dict.fromkeys("getitem setitem add mul rmul pow neg enter exit".split()),
}
COMPARISONS = dict.fromkeys("eq ne lt le gt ge sub truediv".split())
OPERATIONS = {"__%s__" % name: act for name, act in {**OPERATIONS, **COMPARISONS}.items()}
for name in OPERATIONS:
    setattr(Remote, name, forward(name, name.strip("_") in COMPARISONS))


def call(function, args, kwargs):
    """The result, or its place among the arguments, and what became of those that can change."""
    result = function(*args, **kwargs)
    after = [pair for pair in enumerate((*args, *kwargs.values())) if type(pair[1]) in MUTABLE]
    return next((index for index, value in after if value is result), (result,)), after


class Link:
    def __init__(self, reading, writing, guarded):
        self.reading, self.writing = open(reading, "rb"), open(writing, "wb")
        self.guarded = guarded  # The other side must find no way from an object to the interpreter.
        self.own, self.remotes, self.errors = {}, {}, {}

    def ask(self, *request):
        self.send("ask", request)
        return self.listen()

    def listen(self):
        """Answers the other side's requests, until it gives an answer of its own."""
        while True:
            size = int.from_bytes(self.reading.read(8), "big")
            if size == 0:
                raise SystemExit("the solution ended its process")
            kind, body = self.decode(marshal.loads(self.reading.read(size)))
            if kind == "value":
                return body
            if kind == "raise":
                error = body[0].__new__(body[0])
                error.args, error.remote_traceback = body[1:]
                raise error
            try:
                self.send("value", self.perform(*body))
            except BaseException as error:
                self.send("raise", (type(error), error.args, "" if self.guarded else describe(error)))

    def send(self, *message):
        data = marshal.dumps(self.encode(message))
        self.writing.write(len(data).to_bytes(8, "big") + data)
        self.writing.flush()

    def perform(self, name, target, *args):
        if name == "__call__":
            return call(target, *args)
        if self.guarded and name in ("__getattr__", "__setattr__"):
            if args[0].startswith(("_", "gi_", "cr_", "ag_")) or isinstance(target, type):
                raise AttributeError(args[0])
        return (OPERATIONS[name] or getattr(type(target), name))(target, *args)

    def encode(self, value):
        kind = type(value)
        if kind in SCALARS:
            return value
        if isinstance(vars(kind).get("_handle", value), Remote):
            return ("yours", value._handle if kind is Remote else kind._handle._handle)
        if kind is list:
            return [self.encode(item) for item in value]
        name = (kind.__module__, kind.__name__)
        if name in DATA:
            return ("data", name, [self.encode(part) for part in DATA[name](value)])
        if kind in VIEWS:
            return ("view", VIEWS[kind], self.encode(dict(value) if VIEWS[kind] == "items" else dict.fromkeys(value)))
        if isinstance(value, type) and getattr(builtins, value.__name__, None) is value:
            return ("type", value.__name__)
        if isinstance(value, type) and issubclass(value, BaseException):
            return ("error", value.__module__, value.__name__, self.encode(value.__base__))
        if value is NotImplemented:
            return ("none",)
        self.own[id(value)] = value
        for base in BASES.values():
            if issubclass(kind, base):
                plain = "".join(value) if base is str else base(value)
                return ("derived", id(value), kind.__name__, self.encode(plain))
        return ("mine", id(value))

    def decode(self, value):
        if type(value) is list:
            return [self.decode(item) for item in value]
        if type(value) is not tuple:
            return value
        tag, *parts = value
        if tag == "yours":
            return self.own[parts[0]]
        if tag == "mine":
            return self.remotes.setdefault(parts[0], Remote(self, parts[0]))
        if tag == "data" and parts[0] in DATA:
            return getattr(__import__(parts[0][0]), parts[0][1])(*self.decode(parts[1]))
        if tag == "view" and parts[0] in VIEWS.values():
            return getattr(dict, parts[0])(self.decode(parts[1]))
        if tag == "type" and isinstance(vars(builtins)[parts[0]], type):
            return vars(builtins)[parts[0]]
        if tag == "error":
            known = parts[0] != "solution" and getattr(sys.modules.get(parts[0]), parts[1], None)
            if isinstance(known, type) and issubclass(known, Exception):
                return known
            return self.errors.setdefault(parts[1], type(parts[1], (self.decode(parts[2]),), {}))
        if tag == "derived":  # Such as a named tuple: plain data, which has the original's attributes.
            remote, plain = Remote(self, parts[0]), self.decode(parts[2])
            members = {"_handle": remote, "__getattr__": lambda _, name: getattr(remote, name)}
            return type(parts[1], (BASES[type(plain).__name__],), members)(plain)
        return NotImplemented
`;
