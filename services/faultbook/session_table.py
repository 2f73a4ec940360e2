"""Every step of a session. The command line, the API and the pages all take theirs from here."""

from faultbook.commands import repairs, session_edits, session_steps
from faultbook.commands.sessions import Step
from faultbook.devices import measuring

STEPS: dict[str, tuple[type[Step], str]] = {
    "resume": (session_steps.Resume, ""),
    "observe": (session_steps.Observe, '"Oil pressure" 92'),
    "retract": (session_steps.Retract, '"Oil pressure"'),
    "skip": (session_steps.Skip, '"Oil pressure" --reason "Gauge is away"'),
    "measure": (measuring.Measure, "wire_2=on IW64=23.8"),
    "skip-point": (measuring.SkipPoints, 'wire_2 --reason "Behind a cover"'),
    "set-aside": (session_steps.SetAside, "--name E101"),
    "undo": (session_steps.Undo, ""),
    "select-cause": (session_steps.SelectCause, '"Worn seal"'),
    "select-test": (session_steps.SelectTest, '"Oil pressure"'),
    "note": (session_steps.LeaveNote, '"Seal kit is on order"'),
    "add-cause": (session_edits.AddCause, '"Worn seal" --remedy "Fit a seal kit=90"'),
    "add-test": (session_edits.AddTest, '"Oil pressure" --low 120 --unit bar --minutes 3'),
    "link": (session_edits.AddLink, '"Worn seal" "Oil pressure" --strength usually'),
    "unlink": (session_edits.Unlink, '"Worn seal" "Oil pressure"'),
    "try": (repairs.FailRepair, '"Worn seal" --remedy "Fit a seal kit"'),
    "rule-out": (repairs.RuleOut, '"Worn seal"'),
    "bring-back": (session_edits.BringBack, '"Worn seal"'),
    "repair": (repairs.ConfirmRepair, '"Worn seal"'),
    "close": (repairs.Close, ""),
}
"""By the word in its command and its address: the step, and the arguments of its help's example."""
