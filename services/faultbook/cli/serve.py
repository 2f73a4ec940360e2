"""`faultbook serve`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from faultbook.cli.invocation import invocation
from faultbook.cli.output import say


def serve(
    ctx: typer.Context,
    host: Annotated[str, typer.Option(help="Any but a loopback needs accounts.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    workers: Annotated[
        int, typer.Option(min=0, max=64, help="Processes for reports, and as many for diagnoses.")
    ] = 2,
    certificate: Annotated[Path | None, typer.Option(help="A PEM file, to serve HTTPS.")] = None,
    key: Annotated[Path | None, typer.Option(help="The certificate's private key.")] = None,
) -> None:
    """Serve the pages and the HTTP API. Each request is logged to standard error, as JSON.

    Example: faultbook serve --port 8000
    """
    from faultbook.api import server  # Here, so that `faultbook --help` does not load it.

    if key and not certificate:
        raise typer.BadParameter("it goes with --certificate", param_hint="--key")
    tls = server.tls_context(certificate, key) if certificate else None
    server.serve(invocation(ctx).book, host, port, workers, tls, _announce)


def _announce(address: str) -> None:
    say(f"Faultbook is at {address}")
    sys.stdout.flush()
