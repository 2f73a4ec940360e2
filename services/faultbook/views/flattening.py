"""What flattening a network lost, in words."""

from collections.abc import Iterator

from faultbook.importers.networks.flattening import Loss
from faultbook.views.formats import share


def loss_in_words(loss: Loss) -> Iterator[str]:
    yield f"The network is flattened, which leaves out {len(loss.nodes_left_out):,} of its nodes."
    if loss.links_left_out:
        cause, test = loss.links_left_out[0]
        yield (
            "Links that are left out, since the fault makes the test less often abnormal: "
            f"{len(loss.links_left_out):,}, such as {cause!r} to {test!r}."
        )
    if loss.breakdowns:
        yield (
            f"In {loss.breakdowns:,} sampled breakdowns with every test run, the first cause is "
            f"right in {share(loss.right)}; by the whole network, in {share(loss.right_if_exact)}."
        )
    else:
        yield "No sampled fault made a test abnormal, so the loss is not known."
