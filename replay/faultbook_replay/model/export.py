"""A model as a model file: by name, with the numbers in use."""

from faultbook_replay.model.model import Model
from faultbook_schemas.knowledge import PLAIN_OUTCOMES
from faultbook_schemas.model_file import CauseEntry, LinkEntry, ModelFile, TestEntry


def model_file(model: Model, position: int | None = None) -> ModelFile:
    network = model.network
    causes = (
        CauseEntry(name=cause.name, prior=network.priors[cause.id], remedies=cause.remedies)
        for cause in model.causes
    )
    tests = (
        TestEntry(
            name=test.name,
            leak=_plain(network.leaks[test.id]),
            outcomes=None if test.outcomes == PLAIN_OUTCOMES else test.outcomes,
            **test.model_dump(
                include={"symptom", "limits", "instructions", "warning", "minutes", "cost"}
            ),
        )
        for test in model.tests
    )
    links = (
        LinkEntry(
            cause=model.causes[cause].name,
            test=model.tests[test].name,
            strength=_plain(to),
            learned=model.is_learned(cause, test),
        )
        for (cause, test), to in network.strengths.items()
    )
    return ModelFile(
        causes=tuple(causes), tests=tuple(tests), links=tuple(links), position=position
    )


def _plain(chances: tuple[float, ...]) -> float | tuple[float, ...]:
    return chances[0] if len(chances) == 1 else chances
