"""Layer-wise relevance propagation (Bach et al., 2015), with the γ rule."""

from dataclasses import dataclass

from engine.explain.declaration import Explainer, Findings, Report
from engine.explain.decomposition.layerwise import pass_back
from engine.explain.decomposition.relevance import Rule
from engine.explain.decomposition.unroll import refusal, unroll
from engine.explain.probe import Probe
from engine.options import Options, option


@dataclass(frozen=True)
class LRPOptions(Options):
    gamma: float = option(
        0.25, "γ", "Higher favours what pushes a unit the way that it went.", low=0, high=100
    )


def _run(probe: Probe, options: LRPOptions, _report: Report) -> Findings:
    """The last map and the readout have γ = 0, so that evidence against keeps its full weight."""
    unrolled = unroll(probe)
    top, depth = unrolled.stages[-1], unrolled.depth
    return pass_back(
        probe,
        unrolled,
        lambda stage: Rule.gamma(0 if stage is top or stage.layer > depth else options.gamma),
    )


LRP = Explainer(
    name="lrp",
    title="LRP",
    family="decomposition",
    summary="Passes the output back, layer by layer, to each input in proportion to what it "
    "contributed. What does not reach the features, the biases absorbed.",
    signed=True,
    options=LRPOptions,
    run=_run,
    own_refusal=refusal,
)
