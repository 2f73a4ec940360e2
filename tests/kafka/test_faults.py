import pytest

from benchmarks import kafka_faults

pytestmark = [pytest.mark.kafka, pytest.mark.xdist_group("kafka")]


def test_no_acknowledged_event_is_lost_or_repeated_whatever_is_killed(java, tmp_path):
    faults = {"All at once": kafka_faults.break_all_at_once}
    report = kafka_faults.run(tmp_path, faults, rounds=1)
    assert report.recoveries.keys() == faults.keys()
    assert report.events > 100
    assert report.steps > 20
    assert (report.lost, report.repeated, len(report.digests)) == ([], [], 1)
