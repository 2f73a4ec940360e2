"""Every kind of file, damaged at random, is taken or refused in one line, and never half taken."""

import json
from pathlib import Path
from random import Random

import pytest

from faultbook import Faultbook
from tests.log.test_publishing import DOWN, UP

STARTER = Path(__file__).parents[2] / "services/faultbook/demo/starter.yaml"
STOPS = (
    "Machine;Start;Duration (min);Reason\nP-1;13.01.2026 06:15;1,5;Jam\nP-2;14.01.2026 7:00;90;\n"
)
FMEA = 'Component,Effect,Cause,Occurrence,Action\nRam,"Slow; Hot",Seal,6,Fit\n,,Hose,2,"Cut, fit"\n'
BENCH = "INPUT(a)\nINPUT(b)\nOUTPUT(z)\nn = NAND(a, b) # c\nz = XOR(n, a)\n"
PIECES = [
    b"",
    b"\0",
    b"\xff",
    b'"',
    b"\n",
    b"-",
    b"9" * 30,
    b"1e999",
    b"NaN",
    b"null",
    b"[",
    b"}",
    b"0",
]


def mangled(data, random):
    for _ in range(random.randint(1, 3)):
        at, other = random.randrange(len(data) + 1), random.randrange(len(data) + 1)
        piece = random.choice([*PIECES, data[other : other + 20]])
        data = data[:at] + piece + data[at + random.choice([0, 1, 1, 4, 30]) :]
    return data


@pytest.fixture
def sample(cli, tmp_path):
    """A sound file with this ending, and the command that reads it."""

    def make(ending):
        texts = {
            "stops.csv": (["downtime", "import", "press", "--timezone", "UTC"], STOPS),
            "fmea.csv": (["model", "import", "press"], FMEA),
            "bench": (["device", "import", "press", "board"], BENCH),
            "device.yaml": (["device", "import", "press", "starter"], STARTER.read_text()),
            "events.jsonl": (["publish"], f"{json.dumps(DOWN)}\n{json.dumps(UP)}\n"),
        }
        if ending in texts:
            return texts[ending][0], texts[ending][1].encode()
        path = tmp_path / f"sound.{ending}"
        (tmp_path / "fmea.csv").write_text(FMEA)
        cli("model", "import", "press", tmp_path / "fmea.csv")
        cli(*(["log", "export"] if ending == "log.jsonl" else ["model", "export", "press"]), path)
        words = ["log", "import"] if ending == "log.jsonl" else ["model", "import", "press"]
        return words, path.read_bytes()

    return make


@pytest.mark.parametrize(
    "ending",
    [
        *("stops.csv", "fmea.csv", "bench", "device.yaml", "events.jsonl", "log.jsonl"),
        *("json", "yaml", "bif", "xdsl", "net"),
    ],
)
def test_a_damaged_file_is_taken_or_refused(cli, sample, tmp_path, full, ending):
    words, sound = sample(ending)
    random, path, refused = Random(ending), tmp_path / f"damaged.{ending}", 0
    for n in range(600 if full else 25):
        path.write_bytes(mangled(sound, random) if n else sound)
        status, _, err = cli.run("--store", store := tmp_path / str(n), *words, path)
        assert status in ((0, 1) if n else (0,)), path.read_bytes()
        if status:
            refused += 1
            with Faultbook(store) as book:
                assert (len(err.splitlines()), book.types()) == (1, []), path.read_bytes()
    assert refused
