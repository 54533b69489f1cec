"""A generator's samples as a file that Hopscope, and other programs, can read."""

from engine.generate.result import TrainedGenerator
from engine.graphs.writers import Format, export_graph
from engine.workspace import archive

_SMILES = ".smi"


def sample_formats(molecular: bool) -> tuple[str, ...]:
    return (".json", archive.SUFFIX, *([_SMILES] if molecular else []))


def sample_file(trained: TrainedGenerator, suffix: str) -> bytes:
    """All the samples; as SMILES, only the valid ones, each with its number."""
    if suffix == _SMILES:
        numbered = enumerate(trained.smiles, start=1)
        return "".join(f"{text} {number}\n" for number, text in numbered if text).encode()
    if suffix == archive.SUFFIX:
        return archive.to_bytes(trained.collection())
    return export_graph(trained.collection(), Format.JSON).content
