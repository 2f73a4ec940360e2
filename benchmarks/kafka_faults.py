"""Kill the parts of a Kafka deployment under load, and count what was lost or stored twice.

Three brokers, two services and ingest run as real processes on loopback, each of the last three
with its own copy of the log. A simulated factory system publishes to the inbox through librdkafka,
while two simulated technicians add causes to one model, each through their own service. A killed
process is started again, as systemd would; nothing else is helped.
"""

import argparse
import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.kafka_site import Site, wait_for
from deploy.broker import Cluster
from faultbook_schemas.events.outage import MachineDown


def kill_ingest(site: Site) -> None:
    site.kill("ingest")
    site.start("ingest")


def kill_a_service(site: Site) -> None:
    site.kill(service := site.draw.choice(list(site.ports)))
    site.start(service)


def force_a_rebalance(site: Site) -> None:
    site.start("second ingest")
    wait_for(lambda: site.group_members() == 2, "a second member")
    site.wait_for_progress()
    site.stop("second ingest")


def kill_the_leader(site: Site) -> None:
    """The node stays dead until the next fault of this kind, so the others must do without it."""
    site.revive_brokers()
    site.kill_broker(site.leader())


def kill_every_broker(site: Site) -> None:
    site.revive_brokers()
    for node in site.cluster.nodes:
        site.kill_broker(node)
    began, said = time.monotonic(), site.refusal_of("machine", "down", "press", "P-01")
    print(f"With no broker, after {time.monotonic() - began:.1f} s: {said}", file=sys.stderr)
    if "Nothing was changed" not in said:
        raise RuntimeError("The command did not say what became of it.")
    site.revive_brokers()


def break_all_at_once(site: Site) -> None:
    """The first four faults in one, so that the waits for Kafka to notice them overlap."""
    kill_the_leader(site)
    kill_ingest(site)
    kill_a_service(site)
    force_a_rebalance(site)


Faults = dict[str, Callable[[Site], None]]
FAULTS: Faults = {
    "SIGKILL ingest": kill_ingest,
    "SIGKILL a service": kill_a_service,
    "Rebalance": force_a_rebalance,
    "SIGKILL the leader of three brokers": kill_the_leader,
    "SIGKILL and restart all brokers": kill_every_broker,
}


@dataclass
class Report:
    recoveries: dict[str, list[float]] = field(default_factory=dict)
    events: int = 0
    steps: int = 0
    lost: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    digests: set[str] = field(default_factory=set)
    """Where the two services, and a host that had read nothing, see the stream end."""

    @property
    def sound(self) -> bool:
        return not self.lost and not self.repeated and len(self.digests) == 1


def run(folder: Path, faults: Faults, rounds: int, seed: int = 0) -> Report:
    report, draw = Report(), random.Random(seed)
    with ExitStack() as running:
        cluster = running.enter_context(Cluster(folder / "brokers", nodes=3))
        site = running.enter_context(Site(cluster, folder, draw))
        with site.load():
            site.wait_for_progress()
            for name, fault in list(faults.items()) * rounds:
                time.sleep(draw.uniform(0, 1))
                fault(site)
                began = time.monotonic()
                site.wait_for_progress()
                report.recoveries.setdefault(name, []).append(seconds := time.monotonic() - began)
                print(f"{name}: all work again after {seconds:.1f} s", file=sys.stderr)
        wait_for(site.inbox_is_empty, "an empty inbox")
        _count(site, report)
    return report


def _count(site: Site, report: Report) -> None:
    report.digests = {site.digest_at(service) for service in site.ports}
    with site.book("newcomer") as book:
        history = book.history("press")
        report.digests.add(history.digest)
        stored = Counter(event.id for event in history.events(MachineDown))
        stored.update(site.stored_steps(history))
    report.events, report.steps = len(site.events), len(site.steps)
    report.lost = [name for name in (*site.events, *site.steps) if not stored[name]]
    report.repeated = [name for name, times in stored.items() if times > 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="how often each fault comes")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    with TemporaryDirectory(prefix="faultbook-faults-") as folder:
        report = run(Path(folder), FAULTS, given.rounds, given.seed)
    print("| Fault | Times | Longest until all work again |\n|---|---|---|")
    for name, seconds in report.recoveries.items():
        print(f"| {name} | {len(seconds)} | {max(seconds):.1f} s |")
    print(
        f"\nAcknowledged: {report.events:,} events and {report.steps:,} steps. "
        f"Lost: {len(report.lost)}. Stored twice: {len(report.repeated)}. "
        f"Distinct digests among three hosts: {len(report.digests)}."
    )
    sys.exit(0 if report.sound else 1)


if __name__ == "__main__":
    main()
