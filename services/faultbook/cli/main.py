"""The `faultbook` command: what it can do, and how it ends."""

import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated, NoReturn

import typer
from pydantic import ValidationError

from faultbook.cli.invocation import Invocation
from faultbook.cli.output import warn
from faultbook_schemas.refusal import Refusal, first_problem

GROUPS = {
    "session": "Troubleshoot from a script, one step at a time.",
    "model": "Import, export and edit a type's causes, tests and links.",
    "downtime": "Import outage tables.",
    "refine": "Adapt a model to the cases that it got wrong.",
    "imports": "List past imports, and undo one.",
    "machine": "Mark machines down and up, and keep their register.",
    "outage": "List, correct and void the outages behind the figures.",
    "type": "Keep the equipment types, with their time zones and working hours.",
    "device": "Import circuits, and diagnose them from their readings.",
    "replay": "Answer questions from the log alone.",
    "people": "Keep the service's accounts and tokens, and erase a person.",
    "topics": "Create Faultbook's Kafka topics.",
    "dead-letters": "List the messages that ingest refused, and send them again.",
    "mapping": "Try a mapping of a plant's own messages.",
    "log": "Verify, export and import the log.",
}

# The words of each command, and its function in this package.
COMMANDS = {
    "demo": "demo:demo",
    "troubleshoot": "troubleshoot:troubleshoot",
    "rank": "rank:rank",
    "publish": "publish:publish",
    "serve": "serve:serve",
    "backup": "backup:backup",
    "restore": "backup:restore",
    "session start": "session:start",
    "session show": "session:show",
    "session list": "session:list_sessions",
    "session resume": "session:resume",
    "session observe": "session:observe",
    "session retract": "session:retract",
    "session skip": "session:skip",
    "session undo": "session:undo",
    "session select-cause": "session:select_cause",
    "session select-test": "session:select_test",
    "session add-cause": "session_edits:add_cause",
    "session add-test": "session_edits:add_test",
    "session link": "session_edits:link",
    "session unlink": "session_edits:unlink",
    "session note": "session:note",
    "session why": "session:why",
    "session try": "repairs:try_repair",
    "session rule-out": "repairs:rule_out",
    "session repair": "repairs:repair",
    "session close": "repairs:close",
    "session correct": "repairs:correct",
    "model import": "model_files:import_",
    "model export": "model_files:export",
    "model cause": "model:cause",
    "model test": "model:test",
    "model link": "model:link",
    "model unlink": "model:unlink",
    "model rename": "model:rename",
    "model merge": "model:merge",
    "model retire": "model:retire",
    "model policy": "model:policy",
    "model revert": "restoring:revert",
    "model rollback": "restoring:rollback",
    "downtime import": "downtime:import_",
    "imports list": "imports:list_imports",
    "imports show": "imports:show",
    "imports undo": "imports:undo",
    "machine down": "breakdowns:down",
    "machine up": "breakdowns:up",
    "machine list": "machines:list_machines",
    "machine add": "machines:add",
    "machine rename": "machines:rename",
    "machine merge": "machines:merge",
    "machine unmerge": "machines:unmerge",
    "machine service": "machines:service",
    "machine put-away": "machines:put_away",
    "machine bring-back": "machines:bring_back",
    "outage list": "outages:list_outages",
    "outage correct": "outages:correct",
    "outage void": "outages:void",
    "type list": "types:list_types",
    "type add": "types:add",
    "type put-away": "types:put_away",
    "type bring-back": "types:bring_back",
    "type show": "settings:show",
    "type set": "settings:configure",
    "device import": "devices:import_",
    "device diagnose": "devices:diagnose",
    "device strategy": "devices:strategy",
    "device list": "device_reports:list_devices",
    "device show": "device_reports:show",
    "replay model": "model:replay",
    "replay history": "audit:show_history",
    "replay diff": "audit:show_diff",
    "replay blame": "audit:show_blame",
    "replay session": "audit:show_session",
    "replay growth": "upkeep:show_growth",
    "replay cleanup": "upkeep:show_cleanup",
    "replay sql": "sql:sql",
    "replay rules": "device_reports:rules",
    "replay diagnoses": "device_reports:diagnoses",
    "replay strategies": "device_reports:strategies",
    "refine propose": "refine:propose",
    "refine list": "refine:list_proposals",
    "refine show": "refine:show",
    "refine accept": "refine:accept",
    "refine reject": "refine:reject",
    "replay cases": "grounds:cases",
    "replay consistency": "consistency:consistency",
    "replay what-if": "consistency:what_if",
    "replay evaluate": "consistency:evaluate",
    "replay reliability": "reliability:replay",
    "replay roi": "roi:replay",
    "replay report": "report:replay",
    "people add": "people:add",
    "people list": "people:list_people",
    "people role": "people:role",
    "people password": "people:password",
    "people token": "people:token",
    "people revoke-token": "people:revoke_token",
    "people revoke": "people:revoke",
    "people erase": "people:erase",
    "people start-over": "people:start_over",
    "ingest": "ingest:ingest",
    "topics create": "ingest:create_topics",
    "dead-letters list": "ingest:list_dead_letters",
    "dead-letters resend": "ingest:resend",
    "dead-letters discard": "ingest:discard",
    "mapping try": "ingest:try_mapping",
    "log verify": "log:verify",
    "log checkpoint": "log:checkpoint",
    "log export": "log:export",
    "log import": "log:import_",
    "log salvage": "log:salvage",
}


def faultbook(
    ctx: typer.Context,
    store: Annotated[
        str | None,
        typer.Option(envvar="FAULTBOOK_STORE", help="A folder, or kafka://HOST:PORT/NAME."),
    ] = None,
    person: Annotated[
        str | None,
        typer.Option("--as", envvar="FAULTBOOK_USER", help="Who acts; by default your login."),
    ] = None,
    request_id: Annotated[
        str | None, typer.Option(help="Repeat a command with the same id, and it is done once.")
    ] = None,
) -> None:
    """A factory's memory of its breakdowns. To look around, run `faultbook demo`."""
    ctx.obj = invocation = Invocation(store, person, request_id)
    ctx.call_on_close(invocation.close)


def application(words: Sequence[str] = ()) -> typer.Typer:
    """The commands that these words could mean, or all. Loading only those keeps start-up quick."""
    app = typer.Typer(
        callback=faultbook,
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    groups: dict[str, typer.Typer] = {"": app}
    for command in _meant(words) or COMMANDS:
        group, _, name = command.rpartition(" ")
        if group not in groups:
            groups[group] = typer.Typer(help=GROUPS[group], no_args_is_help=True)
            app.add_typer(groups[group], name=group)
        module, function = COMMANDS[command].split(":")
        # A reading may be negative, and is then no option.
        settings = {"ignore_unknown_options": command == "session observe"}
        register = groups[group].command(name, context_settings=settings)
        register(getattr(import_module(f"faultbook.cli.{module}"), function))
    return app


def _meant(words: Sequence[str]) -> list[str]:
    while words and words[0] in ("--store", "--as", "--request-id"):
        words = words[2:]
    return [command for command in COMMANDS if command in (" ".join(words[:n]) for n in (1, 2))]


def main(words: Sequence[str] | None = None) -> NoReturn:
    """Exit with 0 when done, 1 when refused and 2 on wrong usage."""
    words = sys.argv[1:] if words is None else words
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        application(words)(list(words), prog_name="faultbook")
    except Refusal as refusal:
        warn(" ".join(str(refusal).splitlines()))
    except ValidationError as error:
        warn(first_problem(error))
    except UnicodeEncodeError as error:
        warn(f"{error.object!r} is not text in this terminal's encoding; use UTF-8.")
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    sys.exit(1)
