from benchmarks.simulated_plant import make_plant
from benchmarks.simulated_sessions import TYPE, install, learn
from faultbook_replay.refinement.proposing import propose


def test_refinement_lowers_the_violations_of_simulated_experts_on_held_out_sessions(book):
    plant = make_plant(seed=0)
    install(book, plant, plant.strengths)
    learn(book, plant, seed=0, sessions=10, expert_every=1)
    held_out = propose(book.history(TYPE)).held_out
    assert held_out.violations_after < held_out.violations_before
