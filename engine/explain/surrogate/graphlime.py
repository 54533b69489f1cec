"""GraphLIME (Huang et al., 2020): an HSIC lasso picks the features that the outputs follow."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import optimize
from scipy.spatial import distance

from engine.explain.budget import affordable_passes
from engine.explain.declaration import Explainer, Findings, Report, Step
from engine.explain.parts import Parts
from engine.explain.probe import Probe
from engine.explain.progress import milestones, stage
from engine.explain.result import Fit
from engine.graphs.arrays import Floats
from engine.models.sparse import take_rows, to_dense
from engine.options import Options, option

_FEWEST_NEIGHBOURS = 8
_MOST_FEATURES = 2000
_MOST_CANDIDATES = 200
_FITS = 8
_POINTS_SHOWN = 200
_MEASURE = "share of the outputs' kernel explained"


@dataclass(frozen=True)
class GraphLIMEOptions(Options):
    samples: int = option(100, "Samples", "The most that are used.", low=8, high=200)
    penalty: float = option(
        0.1, "Penalty", "Higher keeps fewer features.", low=0, high=1, rare=True
    )


@dataclass(frozen=True, eq=False)
class _Samples:
    inputs: Floats
    outputs: Floats
    predictions: Floats
    nodes: torch.Tensor | None
    """The nodes that the samples are, if they are nodes."""


def _run(probe: Probe, options: GraphLIMEOptions, report: Report) -> Findings:
    parts = Parts.of(probe, "features")
    features = parts.order[:_MOST_FEATURES]
    if probe.predictor.task.item == "node" and (probe.field.hops >= 0).sum() >= _FEWEST_NEIGHBOURS:
        samples = _neighbours(probe, features, options.samples, stage(report, 0, 0.5))
        note = "The samples are the nodes nearest the target, each with its own prediction."
    else:
        samples = _variants(parts, features, options.samples, stage(report, 0, 0.5))
        note = "The samples are copies of the input, each with a random half of the features blank."
    total, steps = len(samples.inputs), []
    for count in (count for count in milestones(total, _FITS) if count >= min(4, total)):
        weights, fit = hsic_lasso(samples.inputs[:count], samples.outputs[:count], options.penalty)
        unseen = None
        if samples.nodes is not None:
            unseen = torch.ones_like(probe.node_rows, dtype=torch.bool)
            unseen[samples.nodes[:count]] = False
        caption = f"{count} samples: the fit explains {fit.quality:.0%} with "
        caption += f"{np.count_nonzero(weights)} of the features"
        scores = parts.scores(features, torch.tensor(weights, dtype=torch.float32))
        prediction = float(samples.predictions[count - 1])
        steps.append(Step(caption, scores, prediction, nodes_off=unseen, fit=fit))
        report((1 + count / total) / 2)
    notes = [note]
    if len(features) < parts.count:
        notes.append(f"Only the commonest {len(features):,} features were tried.")
    if not np.ptp(samples.inputs, axis=0).any():
        notes.append("No feature varies among the samples, so there is nothing to fit.")
    return Findings(steps, notes=tuple(notes), partial=len(features) < parts.count)


def hsic_lasso(inputs: Floats, outputs: Floats, penalty: float) -> tuple[Floats, Fit]:
    """Minimise ½‖K_y − Σ β_k K_k‖² + penalty · Σ β_k over β ≥ 0."""
    wanted = _kernel(outputs)
    agreement = np.array([_kernel(column[:, None]) @ wanted for column in inputs.T])
    # Kernels never disagree, so one that starts below the penalty would keep a weight of 0.
    ranked = np.argsort(-agreement, kind="stable")[:_MOST_CANDIDATES]
    candidates = ranked[agreement[ranked] > max(penalty, 1e-9)]
    weights, fitted = np.zeros(inputs.shape[1]), np.zeros_like(wanted)
    if len(candidates):
        kernels = np.stack([_kernel(inputs[:, [column]]) for column in candidates])
        # The small ridge shares the weight evenly among features that are copies of each other.
        root = np.linalg.cholesky(kernels @ kernels.T + 1e-6 * np.eye(len(kernels)))
        goal = np.linalg.solve(root, agreement[candidates] - penalty)
        weights[candidates] = optimize.nnls(root.T, goal, maxiter=100 * len(goal))[0]
        fitted = weights[candidates] @ kernels
    quality = float(wanted @ wanted - np.square(wanted - fitted).sum())
    shown = np.array(milestones(len(wanted), _POINTS_SHOWN)) - 1
    return weights, Fit(len(inputs), _MEASURE, quality, 0.0, wanted[shown], fitted[shown])


def _kernel(values: Floats) -> Floats:
    """The Gaussian kernel of standardised rows: centred, of length 1, and flat. 0 if all agree."""
    spread = np.sqrt(values.var(axis=0).sum())
    if spread < 1e-9:
        return np.zeros(len(values) ** 2)
    kernel = np.exp(-distance.cdist(values, values, "sqeuclidean") / (2 * spread**2))
    kernel -= kernel.mean(axis=0)
    kernel -= kernel.mean(axis=1, keepdims=True)
    return kernel.ravel() / np.linalg.norm(kernel)


def _neighbours(probe: Probe, features: torch.Tensor, most: int, report: Report) -> _Samples:
    predictor, field = probe.predictor, probe.field
    nodes = Parts.of(probe, "nodes").order[: min(most, int((field.hops >= 0).sum()))]
    nodes = nodes.to(field.hops.device)
    # The field is exact for the target alone, so its neighbours get a field of their own.
    wider = predictor.field_round(field.graph, probe.node_rows[nodes].cpu().numpy())
    with torch.no_grad():
        outputs = probe.network(wider.inputs.features, wider.inputs.graph)[wider.anchors]
    report(1.0)
    inputs = to_dense(take_rows(field.inputs.features, nodes))[:, probe.features[features]]
    return _samples(probe, inputs, outputs, nodes)


def _variants(parts: Parts, features: torch.Tensor, most: int, report: Report) -> _Samples:
    count = min(most, affordable_passes(parts.probe))
    kept = torch.tensor(parts.probe.rng().random((count, len(features))) < 0.5)
    return _samples(parts.probe, kept, parts.outputs(features, kept, report), None)


def _samples(
    probe: Probe, inputs: torch.Tensor, outputs: torch.Tensor, nodes: torch.Tensor | None
) -> _Samples:
    quantities = probe.quantity_of(outputs).double().cpu().numpy()[:, None]
    predictions = probe.objective.interpret(outputs.cpu().numpy())[:, probe.chosen]
    return _Samples(inputs.double().cpu().numpy(), quantities, predictions, nodes)


GRAPHLIME = Explainer(
    name="graphlime",
    title="GraphLIME",
    family="surrogate",
    summary="Finds the few features that the output follows among the target's neighbours. "
    "It says nothing of edges, and nothing at all if the features are constant.",
    signed=False,
    options=GraphLIMEOptions,
    run=_run,
    scored=("features",),
    seeded=True,
)
