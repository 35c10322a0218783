import pytest

from surgical_autonomy.data.adding import add
from surgical_autonomy.data.dataset import Dataset


@pytest.fixture
def imported(tmp_path):
    """Adds one source to a dataset and returns its trial."""

    def import_source(source, **options):
        (info,) = add(tmp_path / "dataset", source, **options).added
        return Dataset(tmp_path / "dataset")[info.name]

    return import_source
