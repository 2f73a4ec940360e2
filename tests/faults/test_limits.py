"""A file past a stated limit is refused in one line, by a process with little memory and time."""

import re
import resource
import subprocess
import sys
import zipfile

from tests.importers.workbooks import workbook_with

MEMORY, SECONDS = 2 * 2**30, 20
DOWNTIME = ["downtime", "import", "press", "--timezone", "UTC"]
MODEL, DEVICE = ["model", "import", "press"], ["device", "import", "press", "board"]
STOP = ",2025-01-01 10:00,2025-01-01 11:00\n"


def text(make):
    return lambda path: path.write_text(make())


def sparse(path):
    with path.open("wb") as file:
        file.truncate(2 * 10**9)


def repeated_text(path):
    """A sheet that refers 100,000 times to one long text."""
    workbook_with(path, '<row><c t="s"><v>0</v></c></row>' * 10**5, ["x" * 32_000])


def far_cells(path):
    workbook_with(path, '<row><c r="XFD1"><v>1</v></c></row>' * 40_000)


def packed(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        for _ in range(60):
            sheet.write(b" " * 10**6)


def laughs():
    levels = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 12))
    return "a0: &a0 x\n" + "".join(levels)


def gates():
    return "INPUT(n0)\n" + "".join(f"n{n + 1} = NOT(n{n})\n" for n in range(30_000))


def machines():
    return "Machine,Start,End\n" + "".join(f"M{n}{STOP}" for n in range(50_001))


def causes():
    return "Symptom,Cause\n" + "".join(f"Stops,Cause {n}\n" for n in range(100_001))


QUICK = {
    "huge.csv": (DOWNTIME, sparse, "larger than"),
    "wide.csv": (DOWNTIME, text(lambda: "Machine,Start,End" + ",x" * 5_000 + "\n"), "columns"),
    "repeated.xlsx": (DOWNTIME, repeated_text, "unpack"),
    "packed.xlsx": (DOWNTIME, packed, "unpack"),
    "laughs.yaml": (MODEL, text(laughs), "values"),
    "deep.xdsl": (MODEL, text(lambda: "<smile>" + "<a>" * 100_000), "deep"),
    "gates.bench": (DEVICE, text(gates), "20,000"),
    "endless.jsonl": (["publish"], text(lambda: "x" * 10**7), "larger than"),
}
SLOWER = {
    "far.xlsx": (DOWNTIME, far_cells, "unpack"),
    "huge.json": (MODEL, sparse, "larger than"),
    "huge.bif": (MODEL, sparse, "larger than"),
    "huge.yaml": (DEVICE, sparse, "larger than"),
    "deep.json": (MODEL, text(lambda: "[" * 100_000), "recursion|deep"),
    "deep.yaml": (DEVICE, text(lambda: "[" * 100_000), "deep"),
    "doctype.xdsl": (
        MODEL,
        text(lambda: '<!DOCTYPE s [<!ENTITY a "a">]><smile/>'),
        "document type",
    ),
    "line.csv": (DOWNTIME, text(lambda: "Machine,Start,End\n" + "x" * 10**8), "long|limit"),
    "machines.csv": (DOWNTIME, text(machines), "50,000 new machines"),
    "rows.csv": (DOWNTIME, text(lambda: "Machine,Start,End\n" + f"M{STOP}" * 5_000_001), "rows"),
    "causes.csv": (MODEL, text(causes), "100,000"),
    "lines.jsonl": (["publish"], text(lambda: "\n" * 1_000_001), "1,000,000 lines"),
    "log.jsonl": (["log", "import"], sparse, "line 1"),
}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


def test_a_file_past_a_limit_is_refused_under_a_cap(tmp_path, store, monkeypatch, full, subtests):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # Each thread would reserve address space.
    for name, (words, write, cause) in (QUICK | SLOWER if full else QUICK).items():
        with subtests.test(name):
            write(path := tmp_path / name)
            command = [sys.executable, "-m", "faultbook", *words, path]
            ran = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
            path.unlink()
            assert ran.returncode == 1 and "Traceback" not in ran.stderr, ran.stderr[-500:]
            assert re.search(cause, ran.stderr.splitlines()[-1]), ran.stderr[-500:]
            assert not (store / "log.db").exists()
