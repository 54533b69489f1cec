"""Three ways to watch states grow alike with depth."""

from engine.figures.embeddings import smoothing
from engine.figures.embeddings.replay import gliding
from engine.figures.scene import Scene
from pages.widgets.embeddings.subject import Subject
from pages.widgets.side import show_findings, steady
from pages.widgets.switches import switch

_STUDIES = {
    "Averaging alone": (
        smoothing.averaging_job,
        "Rounds of averaging",
        "GCN’s averaging, repeated on the model’s input with no weights. "
        "Separate components never merge.",
    ),
    "This model": (smoothing.own_layers_job, "", "The trained model’s states, layer by layer."),
    "Trained deeper": (
        smoothing.deeper_job,
        "Layers",
        "The same settings, trained anew at each depth, with each validation score. Shown: the "
        "last hidden layer.",
    ),
}


def over_smoothing(subject: Subject, scene: Scene) -> Scene:
    name = switch("Depth by", list(_STUDIES), "embeddings/study", labelled=True)
    job, axis, summary = _STUDIES[name]
    trains = job is smoothing.deeper_job
    label = f"Training {len(smoothing.DEPTHS)} models…" if trains else "Going through the depths…"
    depths = subject.work(job, label, slow=trains)
    note = (
        "The energy is the mean of ½‖hᵢ − hⱼ‖² over the edges, with states at unit length. At 0, "
        "joined nodes cannot be told apart. The picture is their PCA, on one scale throughout."
    )
    summary += f" {depths[-1].remark} {subject.extent}"
    chart = steady(smoothing.energy_chart, depths, axis)
    show_findings(chart, "embeddings/energy", summary, note)
    return gliding(scene, subject.rows, [depth.frame for depth in depths], 1.4)
