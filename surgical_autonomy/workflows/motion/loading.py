"""Opening models and galleries: a user's, or those that come with the package."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path

from surgical_autonomy.data.signals import SIGNALS
from surgical_autonomy.motion import files
from surgical_autonomy.motion.errors import MotionError
from surgical_autonomy.motion.gallery import Gallery
from surgical_autonomy.motion.model import Model
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.workflows.motion import cues

SHIPPED = Path(str(resources.files("surgical_autonomy.workflows.motion")))
MODEL_FILE = "model.safetensors"
GALLERY_FILE = "gallery.safetensors"


@contextmanager
def input_errors(place: object = None) -> Iterator[None]:
    try:
        yield
    except MotionError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from error


def load_model(path: Path | str | None = None) -> Model:
    """The model in a file, or the shipped one."""
    with input_errors():
        model = Model.load(Path(path or SHIPPED / MODEL_FILE))
    if not model.signals or not set(model.signals) <= set(SIGNALS):
        raise InputError(f"{path}: its signals are not among ours: {', '.join(model.signals)}")
    return model


def load_gallery(model: Model, path: Path | str | None = None) -> Gallery | None:
    """The gallery in a file, or else the shipped one if it was made with this model."""
    with input_errors():
        gallery = Gallery.load(Path(path or SHIPPED / GALLERY_FILE))
    width = model.recipe.width + cues.COUNT
    if gallery.model == model.fingerprint and gallery.examples.shape[1] == width:
        return gallery
    if path:
        raise InputError(
            f"{path}: made with model {gallery.model}, not {model.fingerprint};"
            " make it again with `motion gallery`"
        )
    return None


def check_output(path: Path, kind: str) -> None:
    """Refuse, before any long work, a path that cannot be written or holds something else."""
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    if path.exists() and files.kind_of(path) != kind:
        raise InputError(f"{path}: exists and is not a motion {kind}, so it is not overwritten")
