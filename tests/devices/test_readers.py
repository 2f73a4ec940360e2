from contextlib import suppress
from random import Random

import pytest

from faultbook.importers.devices.readings_file import read_readings
from faultbook.importers.devices.sources import SHIPPED, read_device
from faultbook_engines.devices.budget import Budget
from faultbook_engines.devices.circuit import Circuit
from faultbook_engines.devices.readings import Instruments, by_name
from faultbook_engines.devices.strategies import Diagnostician
from faultbook_schemas.refusal import Refusal

BENCH = "INPUT(a)\nINPUT(b)\nOUTPUT(z)\nn = NAND(a, b)\nz = BUFF(n)\n"
FUSE = "components:\n  F1: {part: fuse, in: a, out: b}\n"
PART = "parts:\n  p:\n    inputs: {i: [off, on]}\n    outputs: {o: [off, on]}\n    table:\n"
WAYS = PART + "      - [any, on]\n    ways:\n"


def read(folder, text, name="d.yaml", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return read_device(folder / name)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_netlist_as_people_save_it_equals_a_clean_one(tmp_path, encoding):
    typed = "# x = y\r\n input( a )\r\nInput(b) # b\r\n\r\noutput(Z)\r\nn=\tnand(A,b)\r\nz = buf(n)"
    assert read(tmp_path, typed, "d.BENCH", encoding) == read(tmp_path, BENCH, "clean.bench")


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("n = AND(a, b)", "line 6: n already has a source, on line 4"),
        ("y = AND(a, c)", "line 6: c is neither"),
        ("y = DFF(a)", "line 6: a DFF has no steady state"),
        ("y = MUX(a, b)", "line 6: MUX is no gate"),
        ("y = NOT(a, b)", "line 6: NOT has 2 inputs"),
        ("y = AND(a, b", "line 6: expected"),
    ],
)
def test_a_mistake_in_a_netlist_is_reported_with_its_line(tmp_path, extra, message):
    with pytest.raises(Refusal, match=message):
        read(tmp_path, BENCH + extra, "d.bench")


@pytest.mark.realdata
def test_the_iscas_netlists_have_their_published_sizes(shared):
    sizes = {"c17": (5, 6), "c432": (36, 160), "c2670": (233, 1193), "c7552": (207, 3512)}
    for name, size in sizes.items():
        device = read_device(shared / f"data/circuits/iscas85/{name}.bench")
        assert (len(device.inputs), len(device.components)) == size


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FUSE + "  F2: {part: fuze, in: b, out: c}", "line 3: components.F2.part: .*'fuse'"),
        (FUSE + "  F2: {part: fuse, in: a, out: b}", "line 3: .*F1 also drives 'b'"),
        (FUSE + "  S:\n    part: contact\n    in: b\n    out: c", "line 3: .*in, actuator, out"),
        (FUSE + "  G: {part: and, in: b, out: c}", "line 3: .*two nets or more"),
        (FUSE + "  B: {part: sensor, in: b, detects: hot, out: c}", "'hot' is not one of off, on"),
        (FUSE + "  A: {part: adder, in: [x, y], out: z}", "line 3: .*give 'x' `integer"),
        (FUSE + "nets:\n  bb: {tag: I0}", "line 4: nets.bb: no component is on this net"),
        (FUSE + "nets:\n  a: {tag: I0}\n  b: {tag: i0}", "line 5: .*already names 'a'"),
        (FUSE + "nets:\n  a: {values: [hot, cold]}", "line 2: .*put a sensor between"),
        (FUSE + "nets:\n  a: {ranges: {low: [0, 5], ok: [4, 9]}}", "line 4: .*overlap"),
        (FUSE + "net: {}", "line 3: 'net' is not known"),
        (FUSE + "state: moving", "line 3: 'state' must be 'steady'"),
        (FUSE + PART + "      - [on, on]", "line 7: .*no row covers i = off"),
        (FUSE + PART + "      - [any, on]\n      - [on, off]", "line 9: .*leave nothing"),
        (FUSE + "nets:\n  b: {normal: on}", "line 4: nets.b.normal: .*F1 drives this net"),
        (FUSE + "nets:\n  a: {normal: hot}", "line 4: .*'hot' is not one of off, on"),
        (FUSE + "nets:\n  a: {weight: 2}", "line 4: .*needs `normal` or `ranges`"),
        (FUSE[:-2] + ", ways: {welded: 1}}", "line 2: .*'welded' is not one of blown"),
        (FUSE + WAYS + "      idle: {table: [[off, on]]}", "line 10: .*may do just the same"),
        (FUSE + WAYS + "      dead: {table: [[off]]}", "line 10: .*a value for each of i, o"),
        ("- a list", "lists its parts under"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_mistake_in_a_device_file_is_reported_with_its_place(tmp_path, text, message):
    with pytest.raises(Refusal, match=message):
        read(tmp_path, text)


def test_wires_may_be_numbers_and_on_may_come_before_off(tmp_path):
    own = "parts:\n  p:\n    inputs: {i: [true, false]}\n    outputs: {o: [1, 0]}\n"
    own += "    table: [[ON, yes], [0, off]]\ncomponents:\n  1: {part: P, i: 13, o: 14}"
    device = read(tmp_path, own)
    assert (device.inputs, device.tables[0].rows) == (("13",), ((0, 0), (1, 1)))


def test_an_active_low_signal_is_on_in_its_lower_range(tmp_path):
    circuit = Circuit(read(tmp_path, FUSE + "nets: {a: {ranges: {on: [0, 1], off: [4, ~]}}}"))
    taken = [Instruments(circuit).take({"a": volts}).readings for volts in (0.2, 5)]
    assert taken == [{0: 1}, {0: 0}]


def test_readings_go_by_name_or_tag_and_may_be_missing():
    circuit = Circuit(read_device("motor-starter"))
    given = {"iw64": 20, " Mains": "Live", "I0.0": True, "I0.1": "off", "I0.2": None, "IW68": 1.2}
    readings, outside, ignored, _ = Instruments(circuit).take(given)
    recorded = {"control_voltage": "live", "stop_pressed": 1, "start_pressed": 0, "mains": "live"}
    assert by_name(circuit, readings) == recorded
    assert Instruments(circuit).take(recorded).readings == readings
    assert (outside, ignored) == ({circuit.net_number["motor_current"]: 1.2}, {})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"readings": {"IW46": 1}}', "'IW46' is no net or tag"),
        ('{"readings": {"I0.0": 2}}', "must be 0 or 1"),
        ('{"readings": {"IW64": NaN}}', "must be a number or one of dead, live"),
        ('{"readings": {"I0.0": 1, "stop_pressed": 0}}', "contradicts"),
        ('{"readings": {"I0.0": [1]}}', "must be a number, a word or null"),
        ('{"I0.0": 1}', "no readings"),
        ("[" * 10_000, "Invalid JSON"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_bad_line_of_readings_is_named(tmp_path, line, message):
    (tmp_path / "r.jsonl").write_text('{"id": 1, "readings": {}}\n\n' + line)
    instruments = Instruments(Circuit(read_device("motor-starter")))
    with pytest.raises(Refusal, match=f"r.jsonl, line 3: .*{message}"):
        read_readings(tmp_path / "r.jsonl", instruments, {})


def test_a_mangled_file_is_refused_or_gives_a_device_that_can_be_diagnosed(tmp_path):
    rng, accepted = Random(0), 0
    samples = [(path.read_text(), "d.yaml") for path in SHIPPED.values()]
    samples += [(FUSE + PART + "      - [any, on]", "d.yaml"), (BENCH, "d.bench")]
    for _ in range(400):
        text, name = rng.choice(samples)
        words = text.replace(",", " ,").replace("}", " }").replace("]", " ]").split(" ")
        for _ in range(rng.randint(1, 2)):
            junk = [*words, "", "[]", "{}", "~", "1e999", "-5", "\0", "*x", "\n", "true"]
            words[rng.randrange(len(words))] = rng.choice(junk)
        with suppress(Refusal):
            circuit = Circuit(read(tmp_path, " ".join(words), name))
            readings = {net: rng.choice(circuit.domains[net]) for net in circuit.usually_read}
            assert Diagnostician(circuit).diagnose(readings, "all", Budget()).answer.candidates
            accepted += 1
    assert 20 < accepted < 380
