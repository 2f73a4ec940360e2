import logging
import threading

import pytest
from kafka.admin import ScramMechanism, UserScramCredentialUpsertion

from tests.kafka.conftest import PASSWORD

pytestmark = [pytest.mark.kafka, pytest.mark.xdist_group("kafka")]


@pytest.fixture
def setting(broker, address, name, monkeypatch, caplog):
    """Sets one variable, on top of those that get through the broker's secure listener."""

    def setting(key, value):
        monkeypatch.setenv(f"FAULTBOOK_KAFKA_{key}", str(value))

    monkeypatch.setenv("FAULTBOOK_STORE", f"kafka://127.0.0.1:{broker.secure_ports[0]}/{name}")
    setting("CA_FILE", broker.folder / "certificate.pem")
    setting("MECHANISM", "PLAIN")
    setting("USERNAME", "plant")
    setting("PASSWORD", PASSWORD)
    caplog.set_level(logging.DEBUG)
    yield setting
    assert not [r for r in caplog.get_records("call") if PASSWORD in r.getMessage()]


@pytest.mark.parametrize("mechanism", ["PLAIN", ""])
def test_a_store_works_over_tls_with_a_password(cli, setting, admin, mechanism):
    scram = UserScramCredentialUpsertion("plant", ScramMechanism.SCRAM_SHA_512, PASSWORD)
    admin.alter_user_scram_credentials([scram])
    setting("MECHANISM", mechanism)
    cli("machine", "down", "press", "P-07")
    assert cli.json("log", "verify")["streams"]["press"]["position"] == 4


def test_a_wrong_password_is_named_but_not_shown(cli, setting):
    setting("PASSWORD", f"not-{PASSWORD}")
    said = cli.refused("machine", "down", "press", "P-07")
    assert "check FAULTBOOK_KAFKA_USERNAME" in said
    assert PASSWORD not in said


def test_a_broker_with_an_unknown_certificate_is_refused_and_no_thread_is_left(cli, setting):
    setting("CA_FILE", "")
    setting("TIMEOUT", 2)
    threads = set(threading.enumerate())
    assert "certificate verify failed" in cli.refused("rank", "press")
    assert set(threading.enumerate()) <= threads
