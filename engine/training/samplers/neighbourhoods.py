"""Samplers that spread outwards from their starts."""

from functools import partial

import numpy as np

from engine.training.sampling import Request, Sample, Sampler, Stage, grown, induced, starting_at


def _fan_out(request: Request) -> Sample:
    pick = partial(request.senders.some_slots_of, most=request.fan_out, rng=request.rng)
    return grown(request.senders, [starting_at(request.starts)], request.hops, pick)


def _diffuse(request: Request) -> Sample:
    senders, reached, stages = request.senders, request.starts[:0], []
    for start in request.starts:
        stage = starting_at(np.setdiff1d([start], reached))
        while len(stage.nodes):
            stages.append(stage)
            reached = np.concatenate([reached, stage.nodes])
            slots = senders.slots_of(stage.nodes)
            ring = request.rng.permutation(np.setdiff1d(senders.end_of_slot[slots], reached))
            ring = ring[: request.size - len(reached)]
            stage = Stage("Spread outwards", ring, slots[np.isin(senders.end_of_slot[slots], ring)])
        if len(reached) == request.size:
            break
    return induced(senders, stages)


NEIGHBOURHOOD = Sampler(
    "neighbourhood",
    "Random nodes with neighbourhoods",
    "Random nodes, with every node that the model can reach from them. Exact, but hubs are costly.",
    lambda request: grown(request.senders, [starting_at(request.starts)], request.hops),
)
FAN_OUT = Sampler(
    "fan-out",
    "Neighbour fan-out",
    "Random nodes, a few neighbours of each, a few of theirs, and so on, as in GraphSAGE.",
    _fan_out,
)
DIFFUSION = Sampler(
    "diffusion",
    "Diffusion",
    "One random node, then ring after ring of its neighbours until the batch is full.",
    _diffuse,
)
