"""`faultbook type`: the settings that a type's figures depend on."""

from datetime import date, datetime, timedelta
from typing import Annotated, Any

import typer

from faultbook.cli.arguments import At, Json, Seen, Type, is_none, time_or_none
from faultbook.cli.invocation import history, invocation, run
from faultbook.cli.output import say_done, say_json, say_table
from faultbook.commands.settings import Configure
from faultbook.views.formats import stamp
from faultbook_schemas.equipment import MAX_CLOSED_DATES
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.working_hours import parse_hours, parse_since, schedule_words
from faultbook_schemas.zones import zone_named

Dates = Annotated[list[str] | None, typer.Option(metavar="DATE[..LAST]", help="May be repeated.")]
Bound = Annotated[
    str | None, typer.Option(metavar="TIME|none", help="By default, from the records.")
]


def show(ctx: typer.Context, equipment_type: Type, at: At = None, as_json: Json = False) -> None:
    """Show a type's settings.

    Example: faultbook type show press
    """
    equipment = history(ctx, equipment_type, at).equipment
    settings = equipment.settings
    if as_json:
        say_json({**settings.model_dump(mode="json"), "hours": equipment.hours})
        return

    def observed(time: datetime | None) -> str:
        return stamp(time, equipment.zone) if time else "as the records suggest"

    rows = {
        "Time zone": settings.timezone or "UTC, until it is set",
        "Working hours": "\n".join(map(str, equipment.hours)),
        "Closed dates": ", ".join(map(str, settings.closed_dates)) or None,
        "Shortest failure, minutes": settings.shortest_failure_minutes,
        "Cost of an hour down": settings.hour_cost,
        "Observed from": observed(settings.observed_from),
        "Observed until": observed(settings.observed_until),
    }
    say_table(("Setting", "Value"), rows.items())


def configure(
    ctx: typer.Context,
    equipment_type: Type,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Such as Europe/Berlin.")
    ] = None,
    hours: Annotated[
        list[str] | None,
        typer.Option(metavar="'DAYS FROM-TO'|none", help="Working hours; repeat it to give all."),
    ] = None,
    hours_from: Annotated[
        str | None,
        typer.Option(
            metavar="DATE|always",
            help="By default, first hours hold always, and later ones from today.",
        ),
    ] = None,
    closed: Dates = None,
    reopened: Dates = None,
    shortest_failure: Annotated[
        float | None, typer.Option(metavar="MINUTES", help="Leave out shorter outages; 0 for none.")
    ] = None,
    hour_cost: Annotated[
        float | None,
        typer.Option(metavar="MONEY", help="What an hour down costs, to weigh costs in advice."),
    ] = None,
    observed_from: Bound = None,
    observed_until: Bound = None,
    seen: Seen = None,
    as_json: Json = False,
) -> None:
    """Change the settings that are given. --closed adds closed dates, and --reopened removes them.

    Example: faultbook type set press --hours "Mon-Fri 06:00-22:00" --closed 2026-12-24..2026-12-26
    """
    changes: dict[str, Any] = {"closed": _dates(closed), "reopened": _dates(reopened)}
    zone = invocation(ctx).book.history_or_empty(equipment_type).equipment.zone
    if timezone is not None:
        changes["timezone"] = Configure(timezone=timezone).timezone
        zone = zone_named(timezone)
    if hours:
        changes["working_hours"] = [parse_hours(text) for text in hours if not is_none(text)]
    if hours_from is not None:
        changes["hours_from"] = parse_since(hours_from)
    if hour_cost is not None:
        changes["hour_cost"] = hour_cost or None
    if shortest_failure is not None:
        changes["shortest_failure_minutes"] = shortest_failure or None
    for name, bound in (("observed_from", observed_from), ("observed_until", observed_until)):
        if bound is not None:
            changes[name] = time_or_none(bound, zone)
    receipt, done = run(ctx, equipment_type, Configure(**changes, seen=seen)), "Saved."
    if hours:
        schedule = schedule_words(history(ctx, equipment_type).equipment.hours)
        done += f" Working hours: {schedule}. --hours-from gives hours another date."
    say_done(receipt, done, as_json)


def _dates(options: list[str] | None) -> list[date]:
    dates: set[date] = set()
    for option in options or ():
        try:
            first, *_, last = [date.fromisoformat(day.strip()) for day in option.split("..", 1)] * 2
        except ValueError:
            raise Refusal(f"{option!r} is no date; write it like 2026-12-24..2026-12-26.") from None
        if not 0 <= (last - first).days < MAX_CLOSED_DATES:
            raise Refusal(
                f"{option!r} runs backwards, or over {MAX_CLOSED_DATES:,} days; check it."
            )
        dates.update(first + timedelta(days) for days in range((last - first).days + 1))
    return sorted(dates)
