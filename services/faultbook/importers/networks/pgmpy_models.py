"""Models as pgmpy networks, under their own names."""

from typing import Any

import numpy as np

from faultbook.importers.networks.from_model import network_of
from faultbook.importers.networks.network import NetworkFile, Node, Unfit
from faultbook.importers.networks.to_model import model_of
from faultbook_schemas.model_file import ModelFile
from faultbook_schemas.refusal import Refusal


def to_pgmpy(model: ModelFile) -> Any:
    """A `DiscreteBayesianNetwork`. A test that is named like a cause gets " (test)" added."""
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    network = network_of(model)
    tests = (node.id for node in network.values() if node.role == "observation")
    outcomes = {node: test.all_outcomes for node, test in zip(tests, model.tests, strict=True)}
    result = DiscreteBayesianNetwork()
    names: dict[str, str] = {}
    states: dict[str, list[str]] = {}
    for node in network.values():
        name = names[node.id] = node.label or node.id
        states[name] = list(outcomes.get(node.id, node.states))
        parents = [names[parent] for parent in node.parents]
        result.add_node(name)
        result.nodes[name]["faultbook"] = (node.label, node.role, node.details)
        result.add_edges_from((parent, name) for parent in parents)
        result.add_cpds(
            TabularCPD(
                name,
                len(node.states),
                np.asarray(node.table).reshape(-1, len(node.states)).T,
                evidence=parents or None,
                evidence_card=[len(states[parent]) for parent in parents] or None,
                state_names={variable: states[variable] for variable in (name, *parents)},
            )
        )
    return result


def from_pgmpy(source: Any) -> ModelFile:
    """The model in a two-layer `DiscreteBayesianNetwork`, or in one that `to_pgmpy` made."""
    network = NetworkFile()
    try:
        source.check_model()
        for cpd in source.get_cpds():
            label, role, details = source.nodes[cpd.variable].get("faultbook", (None, None, None))
            states = tuple(map(str, cpd.state_names[cpd.variable]))
            parents = tuple(map(str, cpd.variables[1:]))
            table = np.moveaxis(np.asarray(cpd.values, dtype=float), 0, -1)
            healthy = states[0] if role else None
            network.add(
                Node(str(cpd.variable), states, parents, table, label, role, healthy, details)
            )
        return model_of(network)
    except (Unfit, ValueError) as error:
        raise Refusal(f"The pgmpy network cannot be taken: {error}.") from None
