"""What can be checked of the deployment files without a container engine or a running systemd."""

import json
import re
import shlex
from pathlib import Path

import pytest
import typer
import yaml

from faultbook.cli.main import application
from faultbook.log.kafka.address import Address
from faultbook.log.kafka.settings import PREFIX, KafkaSettings

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()
SERVICES = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]
ENVIRONMENT = (ROOT / "deploy/systemd/faultbook.env").read_text()


def unit_command(name):
    start = re.search("^ExecStart=(.*)", (ROOT / "deploy/systemd" / name).read_text(), re.M)[1]
    variables = dict(re.findall(r"^(\w+)=(.*)", ENVIRONMENT, re.M))
    return shlex.split(re.sub(r"\$(\w+)", lambda found: variables[found[1]], start))[1:]


@pytest.mark.parametrize(
    "words",
    [
        json.loads(re.search("^CMD (.*)", DOCKERFILE, re.M)[1]),
        SERVICES["service"]["command"],
        SERVICES["ingest"]["command"],
        *(["serve", *line.split()] for line in re.findall("#SERVE_OPTIONS=(.*)", ENVIRONMENT)),
        unit_command("faultbook.service"),
        unit_command("faultbook-ingest.service"),
    ],
    ids=" ".join,
)
def test_each_command_fits_the_command_line(words):
    command = typer.main.get_command(application(words)).commands[words[0]]
    assert command.make_context(words[0], words[1:]).args == []


def test_the_image_copies_what_exists_and_does_not_run_as_root():
    copied = [line.split()[1:-1] for line in re.findall("^COPY (?!--).*", DOCKERFILE, re.M)]
    assert [name for names in copied for name in names if not (ROOT / name).exists()] == []
    assert int(re.findall("^USER (.*)", DOCKERFILE, re.M)[-1]) > 0


def test_compose_runs_the_tested_broker_and_opens_no_port_to_the_network():
    broker = SERVICES["broker"]
    version = broker["image"].partition(":")[2]
    assert f"<version>{version}</version>" in (ROOT / "deploy/pom.xml").read_text()
    [server] = Address.parse(SERVICES["ingest"]["environment"]["FAULTBOOK_STORE"]).servers
    assert f"//{server}" in broker["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    assert {port.split(":")[0] for s in SERVICES.values() for port in s["ports"]} == {"127.0.0.1"}


def test_every_setting_that_is_named_exists_and_the_manual_names_them_all():
    real = {name.upper() for name in KafkaSettings.model_fields}
    assert set(re.findall(rf"{PREFIX}(\w+)", DOCKERFILE + ENVIRONMENT)) <= real
    assert set(re.findall(rf"{PREFIX}(\w+)", (ROOT / "docs/kafka.md").read_text())) == real
