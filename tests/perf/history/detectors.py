"""detectors.py DETECT [SERIES.json]: myelin's step detection beside asv's.

The file has series[], each with values and, where it is labelled, steps, doubtful and flat.
"""

import json
import math
import os
import random
import statistics
import subprocess
import sys
import time

from asv.step_detect import detect_steps

NEAR = 5
TRIALS = int(os.environ.get("TRIALS", 400))
rng = random.Random(int(os.environ.get("SEED", 1)))


def myelin(many):
    text = "".join(" ".join(map(repr, values)) + "\n" for values in many)
    lines = subprocess.run([sys.argv[1]], input=text, text=True, capture_output=True, check=True).stdout
    rows = [line.split() for line in lines.splitlines()]
    return [(float(row[0]), float(row[1]), [int(at) for at in row[2:]]) for row in rows]


def asv(many, shortest=1):
    found = []
    for values in many:
        began = time.perf_counter()
        levels = [level for level in detect_steps(values) if level[1] - level[0] >= shortest]
        steps = [b[0] for a, b in zip(levels, levels[1:]) if shortest == 1 or abs(b[2] / a[2] - 1) > 0.02]
        found.append(((time.perf_counter() - began) * 1e3, 0, steps))
    return found


DETECTORS = [myelin] if os.environ.get("ALONE") else [myelin, asv, lambda many: asv(many, 3)]


def row(name, many, measure):
    print(f"| {name} |", " | ".join(f"{measure(detect(many)):.3g}" for detect in DETECTORS), "|", flush=True)


def noisy(levels, noise=0.04):
    """Normal noise, with 2% of the points spiked 1.1 to 2 times."""
    spike = lambda: rng.uniform(1.1, 2) if rng.random() < 0.02 else 1
    return [level * math.exp(rng.gauss(0, noise)) * spike() for level in levels]


def near(at, places):
    return any(abs(at - place) <= NEAR for place in places)


def score(labelled, found):
    right = wrong = missed = 0
    for series, (_, _, steps) in zip(labelled, found):
        left = list(series["steps"])
        for at in steps:
            if near(at, left):
                left.remove(min(left, key=lambda place: abs(at - place)))
                right += 1
            elif not near(at, series["doubtful"]):
                wrong += 1
        missed += len(left)
    return {"F1": 2 * right / (2 * right + wrong + missed), "False steps": wrong, "Missed steps": missed}


def alarms(many):
    return lambda found: 1000 * sum(len(steps) for _, _, steps in found) / sum(map(len, many))


def drifting(found):
    return statistics.mean(drift != 0 for _, drift, _ in found)


def recall(size, places):
    return lambda found: statistics.mean(near(at, steps) for at, (_, _, steps) in zip(places, found))


print("\n| Measure | myelin | asv | asv, less short levels |\n|---|--:|--:|--:|")
if len(sys.argv) > 2:
    with open(sys.argv[2]) as file:
        labelled = [series for series in json.load(file)["series"] if "steps" in series]
    real = [series["values"] for series in labelled]
    for name in ("F1", "False steps", "Missed steps"):
        row(f"{name} on the real series", real, lambda found: score(labelled, found)[name])
    flat = [series["values"][first:end] for series in labelled for first, end in series["flat"]]
    row("False alarms in 1,000 real flat points", flat, alarms(flat))
    row("Share of real flat stretches with drift", flat, drifting)
for size in (0.05, 0.1):
    places = [rng.randrange(50, 250) for _ in range(TRIALS)]
    stepped = [noisy([1] * at + [1 + size] * (300 - at)) for at in places]
    row(f"Recall of {size:.0%} steps", stepped, recall(size, places))
flat = [noisy([1] * 1000) for _ in range(TRIALS // 4)]
row("False alarms in 1,000 flat points", flat, alarms(flat))
row("Share of flat series with drift", flat, drifting)
for size in (0.05, 0.2):
    sloped = [noisy([1 + size * i / 299 for i in range(300)]) for _ in range(TRIALS // 4)]
    row(f"Share of {size:.0%} drifts that are called drift", sloped, drifting)
    row(f"Steps reported in a {size:.0%} drift", sloped, lambda found: statistics.mean(len(f[2]) for f in found))
stepped = [noisy([1] * 400 + [1.1] * 600) for _ in range(20)]
row("ms for 1,000 points", stepped, lambda found: statistics.median(ms for ms, _, _ in found))
for name, later in (
    ("15% noise", lambda: noisy([1.05] * 700, 0.15)),
    ("two modes", lambda: noisy([1.05 * (1.5 if rng.random() < 0.45 else 1) for _ in range(700)], 0.03)),
):
    turning = [noisy([1] * 150 + [1.05] * 150, 0.01) + later() for _ in range(TRIALS // 4)]
    row(f"Recall of 5% steps in 1% noise, before {name}", turning, recall(0.05, [150] * len(turning)))
    others = lambda found: statistics.mean(sum(not near(at, [150]) for at in f[2]) for f in found)
    row(f"Other steps in a series with {name}", turning, others)
