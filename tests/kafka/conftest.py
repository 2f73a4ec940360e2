"""One real broker for all of these tests, each of which has a store of its own on it."""

import os
import subprocess
from contextlib import ExitStack, closing
from uuid import uuid4

import pytest
from kafka import KafkaAdminClient

from deploy.broker import Cluster, missing_tools
from faultbook.store.location import open_log as open_any_log

PASSWORD = "correct-horse-battery"


@pytest.fixture(scope="session")
def java():
    if missing := missing_tools():
        stop = pytest.fail if os.environ.get("CI", "").lower() in ("true", "1") else pytest.skip
        stop(f"the Kafka tests need Java 17 and Maven; {' and '.join(missing)} cannot be found")


@pytest.fixture(scope="package")
def broker(java, tmp_path_factory):
    """It also listens for SASL over TLS, with the certificate `certificate.pem` in its folder."""
    folder = tmp_path_factory.mktemp("broker")
    key, certificate, both = (folder / f"{name}.pem" for name in ("key", "certificate", "both"))
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=broker -addext"
    files = ["subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    both.write_text(key.read_text() + certificate.read_text())
    login = "org.apache.kafka.common.security.plain.PlainLoginModule required"
    scram = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
    secure = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": both,
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": f'{login} user_plant="{PASSWORD}";',
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": scram,
    }
    with Cluster(folder, secure=secure) as cluster:
        yield cluster


@pytest.fixture(scope="package")
def admin(broker):
    with KafkaAdminClient(bootstrap_servers=broker.servers) as admin:
        yield admin


@pytest.fixture
def name():
    return f"plant-{uuid4().hex[:8]}"


@pytest.fixture
def address(broker, name, store, monkeypatch):
    """The test's Kafka store, which becomes the default one."""
    monkeypatch.setenv("FAULTBOOK_KAFKA_PARTITIONS", "2")
    monkeypatch.setenv("FAULTBOOK_STORE", address := f"kafka://{broker.servers}/{name}")
    return address


@pytest.fixture
def new_host(tmp_path, monkeypatch):
    """From each call on, stores are opened as on a host that has never seen them."""
    return lambda: monkeypatch.setenv("FAULTBOOK_KAFKA_FOLDER", str(tmp_path / uuid4().hex))


@pytest.fixture
def open_log(address):
    with ExitStack() as logs:
        yield lambda: logs.enter_context(closing(open_any_log(address)))
