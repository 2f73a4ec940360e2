"""Random small devices with ways to fail, and their explanations by trying every way and value.

This oracle too reads the device file itself. A mode is "" for healthy, a way's name, or "?".
"""

from itertools import product
from math import prod

BITS = ["off", "on"]
RANGES = {"off": [None, 5], "on": [20, 30]}
VOLTS = {"off": 0, "on": 24}
BETWEEN = 17


def random_device(rng, count=4):
    """Parts of two inputs, some with ways and some with feedback, on one or two supplies."""

    def rows(cases):
        return [[a, b, rng.choice([*BITS * 4, "any"])] for a, b in cases]

    nets = ["i0", "i1", *(f"n{n}" for n in range(count))]
    file = {"parts": {}, "components": {}}
    for n in range(count):
        table = rows(product(BITS, BITS))
        settled = [row for row in table if row[2] != "any"]
        ways = {}
        for name in rng.sample(["x", "y", "z"], rng.randrange(4) if settled else 0):
            a, b, out = rng.choice(settled)
            wrong = rng.choice([BITS[out == "off"]] * 3 + ["any"])
            row = [rng.choice([a, "any"]), rng.choice([b, "any"]), wrong]
            ways[name] = {"weight": rng.randint(1, 5), "table": [row]}
        ports = {"inputs": {"a": BITS, "b": BITS}, "outputs": {"out": BITS}}
        file["parts"][f"p{n}"] = ports | {"table": table, "ways": ways}
        a, b = rng.choices(nets if rng.random() < 0.15 else nets[: n + 2], k=2)
        wired = {"a": nets[n] if n < 2 else a, "b": b, "out": f"n{n}"}
        file["components"][f"C{n}"] = {"part": f"p{n}", "weight": rng.randint(1, 4)} | wired
    file["nets"] = {"i0": {"ranges": RANGES}, rng.choice(nets[2:]): {"ranges": RANGES}}
    if rng.random() < 0.5:
        file["nets"][rng.choice(nets[:2])] = {"ranges": RANGES, "normal": "on", "weight": 2}
    return file


def nets_of(file):
    return ["i0", "i1", *(component["out"] for component in file["components"].values())]


def supplies_of(file):
    return [net for net in ("i0", "i1") if net in file["nets"]]


def random_observation(rng, file):
    """Readings by net, of which at most one is out of range."""
    seen = {net: rng.choice(BITS) for net in nets_of(file) if rng.random() < 0.7}
    seen = {net: VOLTS[value] if net in file["nets"] else value for net, value in seen.items()}
    return seen | ({rng.choice(list(file["nets"])): BETWEEN} if rng.random() < 0.15 else {})


def ways_of(file, name):
    component = file["components"].get(name)
    return file["parts"][component["part"]]["ways"] if component else {}


def behaves(file, name, mode, values):
    if mode == "?":
        return True
    if name not in file["components"]:
        return values[name] == file["nets"][name].get("normal", values[name])
    component = file["components"][name]
    own = ways_of(file, name)[mode]["table"] if mode else []
    for a, b, out in own + file["parts"][component["part"]]["table"]:
        if a in ("any", values[component["a"]]) and b in ("any", values[component["b"]]):
            return out in ("any", values[component["out"]])
    raise AssertionError


def is_vague(file, name, mode):
    """Whether a fault leaves the output open under some inputs."""
    if mode in ("", "?"):
        return mode == "?"
    component = file["components"][name]
    rows = ways_of(file, name)[mode]["table"] + file["parts"][component["part"]]["table"]
    firsts = (
        next(out for a, b, out in rows if a in ("any", x) and b in ("any", y))
        for x, y in product(BITS, BITS)
    )
    return "any" in firsts


def around(file, seen, odd):
    """What is upstream and downstream of a net, as far as the readings that are in range."""
    parts, unread = file["components"], set(nets_of(file)) - (seen.keys() - {odd})
    back, ahead = {odd}, {odd}
    for _ in parts:
        back |= {c[port] for c in parts.values() if c["out"] in back for port in "ab"} & unread
        ahead |= {c["out"] for c in parts.values() if {c["a"], c["b"]} & ahead} & unread
    upstream = {name for name, c in parts.items() if c["out"] in back}
    downstream = {name for name, c in parts.items() if {c["a"], c["b"]} & ahead}
    return upstream | back.intersection(supplies_of(file)), downstream


def consistent(file, seen):
    """Every choice of modes, one for each component and supply, that these readings allow."""
    names = [*file["components"], *supplies_of(file)]
    modes = {name: ["", "?", *ways_of(file, name)] for name in names}
    odd = next((net for net, value in seen.items() if value == BETWEEN), None)
    origins, excused = around(file, seen, odd) if odd else ((), ())
    read = {net: {0: "off", 24: "on"}.get(v, v) for net, v in seen.items() if net != odd}
    found = set()
    for row in product(*([read[net]] if net in read else BITS for net in nets_of(file))):
        values = dict(zip(nets_of(file), row, strict=True))
        fit = ([m for m in modes[n] if n in excused or behaves(file, n, m, values)] for n in names)
        found.update(product(*fit))
    chosen = (dict(zip(names, row, strict=True)) for row in found)
    return {
        frozenset((name, mode) for name, mode in choice.items() if mode)
        for choice in chosen
        if not odd or any(is_vague(file, name, choice[name]) for name in origins)
    }


def brute_force(file, observations, asked):
    """The candidates with their probabilities, and the explanations with theirs."""
    every = set.intersection(*(consistent(file, seen) for seen in observations))
    sets = {frozenset(dict(faults)) for faults in every}
    least = min(map(len, sets))
    candidates = [s for s in sets if not any(other < s for other in sets)]
    candidates = [s for s in candidates if asked == "all" or len(s) == least]

    def is_plainer(one, other):
        modes = dict(other)
        return one != other and all(modes.get(name) in (mode, "?") for name, mode in one)

    def cost(faults):
        return sum(2 if mode == "?" and ways_of(file, name) else 1 for name, mode in faults)

    plainest = []
    for faults in sorted(every, key=cost):
        if not any(is_plainer(other, faults) for other in plainest):
            plainest.append(faults)
    limit = max(min(cost(e) for e in plainest if c <= dict(e).keys()) for c in candidates)
    explanations = shares({e: prior(file, e) for e in plainest if cost(e) <= limit})
    within = {e: [c for c in candidates if c <= dict(e).keys()] for e in explanations}
    credit = {
        c: sum(p / len(within[e]) for e, p in explanations.items() if c in within[e])
        for c in candidates
    }
    return shares(credit), explanations


def prior(file, faults):
    entries = file["nets"] | file["components"]
    average = sum(c["weight"] for c in file["components"].values()) / len(file["components"])

    def share(ways, mode):
        if mode == "?":
            return 0.01 if ways else 1
        return 0.99 * ways[mode]["weight"] / sum(way["weight"] for way in ways.values())

    return prod(
        0.01 * entries[name].get("weight", 1) / average * share(ways_of(file, name), mode)
        for name, mode in faults
    )


def shares(weights):
    return {key: weight / sum(weights.values()) for key, weight in weights.items()}
