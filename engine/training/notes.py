"""What the user should know of how a run was trained."""

from engine.graphs.record import Graph, Part
from engine.models.abilities import is_lookup
from engine.models.declaration import ARCHITECTURES
from engine.training.feeder import is_large
from engine.training.options import TrainingOptions
from engine.training.run import Settings
from engine.training.sampling import SAMPLERS
from engine.training.task import TASKS, Experiment

_READ_BY_THE_EDGE_HEAD = ("edge features", "edge types", "edge weights", "direction")


def run_notes(graph: Graph, settings: Settings, experiment: Experiment) -> tuple[str, ...]:
    architecture, task = ARCHITECTURES[settings.model], TASKS[settings.task]
    options = TrainingOptions.picked_from(settings.options)
    features = experiment.encoding.note
    if is_lookup(architecture):
        features = f"{architecture.title} reads no features, and belongs to this one graph."
    notes = [features, *experiment.notes, _batch_note(graph, settings, options)]
    ignored = architecture.ignored_inputs(task.visible(graph))
    if task.name == "edge":
        ignored = [part for part in ignored if part not in _READ_BY_THE_EDGE_HEAD]
    if ignored:
        notes.append(f"{architecture.title} ignores this graph's {', '.join(ignored)}.")
    if options.inductive:
        notes.append("Held-out nodes and their edges were absent in training.")
    if experiment.whole.is_costly:
        notes.append("The curves score a fixed sample of the items; the final scores count all.")
    if task.name != "cluster" and not (experiment.split == Part.TEST).any():
        notes.append("Nothing was held out for testing, so there is no test score.")
    return tuple(note for note in notes if note)


def _batch_note(graph: Graph, settings: Settings, options: TrainingOptions) -> str | None:
    architecture = ARCHITECTURES[settings.model]
    if options.sampler in SAMPLERS:
        cause = "The graph is too large for one batch, so it" if is_large(graph) else "The graph"
        return (
            f"{cause} was sampled in training: {SAMPLERS[options.sampler].title.lower()}, up to "
            f"{options.batch_nodes:,} seed nodes a step. Predictions use every neighbour."
        )
    if is_large(graph) and TASKS[settings.task].reach(graph, settings) is None:
        return f"{architecture.title} reaches the whole graph, so it was trained unsampled."
    return None
