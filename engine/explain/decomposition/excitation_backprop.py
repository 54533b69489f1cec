"""Excitation backprop (Zhang et al., 2016)."""

from engine.explain.declaration import Explainer, Findings, Report
from engine.explain.decomposition.layerwise import pass_back
from engine.explain.decomposition.relevance import EXCITATION
from engine.explain.decomposition.unroll import refusal, unroll
from engine.explain.probe import Probe
from engine.options import Options


def _run(probe: Probe, _options: Options, _report: Report) -> Findings:
    """The paper needs inputs of zero or more. Here any contribution of the unit's own sign excites.

    At the top, those are the ones that raise the class or lower its rivals.
    """
    return pass_back(probe, unroll(probe), lambda stage: EXCITATION)


EXCITATION_BACKPROP = Explainer(
    name="excitation-backprop",
    title="Excitation backprop",
    family="decomposition",
    summary="Shares a total of 1 among the inputs that excite the output, layer by layer. "
    "It shows only the evidence in favour.",
    signed=True,
    options=Options,
    run=_run,
    own_refusal=refusal,
)
