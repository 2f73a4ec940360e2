"""Changes to a model. One that was made during a session has that session as its subject."""

from pydantic import Field

from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.knowledge import Cause, Link, Test, Tuning
from faultbook_schemas.values import Name, Text


class ModelChange(Fact):
    inferred: bool = Field(False, description="Faultbook drew it from what somebody did")


class PolicyAdopted(ModelChange, type="model.policy-adopted.v1"):
    """A learning policy was adopted, to turn stated numbers and repairs into those in use."""

    policy: str


class PolicyTuned(Fact, type="model.policy-tuned.v1"):
    """The learning policy was tuned to the settings that best predict the type's own repairs."""

    tuning: Tuning
    repairs: int = Field(ge=0, description="How many of the standing repairs it was tuned on")


class CauseAdded(ModelChange, type="model.cause-added.v1"):
    """A cause joined the model, or came back into it."""

    cause: Cause


class CauseEdited(ModelChange, type="model.cause-edited.v1"):
    """A cause's numbers or remedies changed. The event holds the cause as it now is."""

    cause: Cause


class CauseRenamed(ModelChange, type="model.cause-renamed.v1"):
    """A cause got another name. The old one still finds it, until something else takes it."""

    cause: str
    name: Name


class CauseRetired(ModelChange, type="model.cause-retired.v1"):
    """A cause left the rankings. Its links and cases are kept."""

    cause: str


class CauseMerged(ModelChange, type="model.cause-merged.v1"):
    """A cause turned out to be another one, which inherits its cases."""

    cause: str
    into: str


class TestAdded(ModelChange, type="model.test-added.v1"):
    """A test or symptom joined the model, or came back into it."""

    test: Test


class TestEdited(ModelChange, type="model.test-edited.v1"):
    """A test's details changed, never its number of outcomes. The event holds it as it now is."""

    test: Test


class TestRenamed(ModelChange, type="model.test-renamed.v1"):
    """A test got another name. The old one still finds it, until something else takes it."""

    test: str
    name: Name


class TestRetired(ModelChange, type="model.test-retired.v1"):
    """A test left the rankings. Its links and results are kept."""

    test: str


class TestMerged(ModelChange, type="model.test-merged.v1"):
    """A test turned out to be another one, which inherits its results."""

    test: str
    into: str


class Linked(ModelChange, type="model.linked.v1"):
    """A cause was linked to a test, or their link got another strength."""

    link: Link


class Unlinked(ModelChange, type="model.unlinked.v1"):
    """A link was removed. Unless that was inferred, repairs do not make it again."""

    cause: str
    test: str


class ModelRestored(ModelChange, type="model.restored.v1"):
    """Causes, tests and links were put back, to revert a change or roll back to a point."""

    reverts: int | None = Field(None, description="The position of the change that is reverted")
    point: int | None = Field(None, description="The position that is rolled back to")
    reason: Text | None = None
    causes: tuple[Cause, ...] = ()
    tests: tuple[Test, ...] = ()
    links: tuple[Link, ...] = ()
    unlinked: tuple[tuple[str, str], ...] = Field((), description="Pairs of cause and test")
    policy: str | None = None
    cause_names: dict[str, str | None] = Field({}, description="What former names find from now on")
    test_names: dict[str, str | None] = Field({}, description="The same, for tests")
