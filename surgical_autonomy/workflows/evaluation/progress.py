"""Keeps each finished episode until the whole evaluation has ended, so that it can resume."""

import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pydantic

from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import write_whole
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.workflows.evaluation.identity import digest
from surgical_autonomy.workflows.evaluation.workers import Order, Result, bag_name
from surgical_autonomy.workflows.outcome import Outcome

_KEPT_SECONDS = 30 * 24 * 3600
_OUTCOME = pydantic.TypeAdapter(Outcome)


class Progress:
    """An episode is filed under a digest of the code, the set-up and its scenario."""

    def __init__(self, order: Order, folder: Path) -> None:
        self._order, self._folder = digest(order), folder
        folder.mkdir(parents=True, exist_ok=True)

    @classmethod
    def in_cache(cls, order: Order) -> "Progress":
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        folder = cache / "surgical_autonomy" / "evaluate"
        for path in folder.glob("*.json"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()
        return cls(order, folder)

    def recall(self, scenario: Scenario) -> Outcome | None:
        try:
            return _OUTCOME.validate_json(self._file(scenario).read_bytes())
        except (FileNotFoundError, pydantic.ValidationError):
            return None

    def keep(self, result: Result) -> None:
        write_whole({self._file(result.scenario): [_OUTCOME.dump_json(result.outcome).decode()]})

    def finish(self, scenarios: Sequence[Scenario]) -> None:
        for scenario in scenarios:
            self._file(scenario).unlink(missing_ok=True)

    def _file(self, scenario: Scenario) -> Path:
        return self._folder / f"{digest(self._order, scenario)}.json"


class CorpusProgress(Progress):
    """A corpus is a dataset with its bags inside. Nothing joins it until all episodes are done."""

    def __init__(self, order: Order, corpus: Path, scenarios: Sequence[Scenario]) -> None:
        from surgical_autonomy.data.adding import add

        add(corpus, [])
        # pandas skips folders whose names start with "_".
        super().__init__(order, corpus / "_unfinished")
        self._corpus = corpus
        for scenario in scenarios:
            moved_by_us = self.recall(scenario) and not self._staged(scenario).exists()
            if (bag := self._final(scenario)).exists() and not moved_by_us:
                self._tidy()
                raise InputError(f"{bag}: exists already, and a recording never overwrites")

    def recall(self, scenario: Scenario) -> Outcome | None:
        has_bag = self._staged(scenario).exists() or self._final(scenario).exists()
        return super().recall(scenario) if has_bag else None

    def keep(self, result: Result) -> None:
        bag = self._staged(result.scenario)
        bag.mkdir(parents=True, exist_ok=True)
        for name, content in result.bag.items():
            with (bag / Path(name).name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        super().keep(result)

    def finish(self, scenarios: Sequence[Scenario]) -> None:
        from surgical_autonomy.data.adding import add

        for scenario in filter(self.recall, scenarios):
            staged, bag = self._staged(scenario), self._final(scenario)
            if staged.exists():
                bag.parent.mkdir(exist_ok=True)
                staged.rename(bag)
            shutil.rmtree(staged.parent, ignore_errors=True)
            # Each episode counts as a subject, so that whole episodes can be held out in training.
            add(self._corpus, [bag], subject=bag.name)
        super().finish(scenarios)
        self._tidy()

    def _staged(self, scenario: Scenario) -> Path:
        return self._file(scenario).with_suffix("") / bag_name(scenario)

    def _final(self, scenario: Scenario) -> Path:
        return self._corpus / "_bags" / bag_name(scenario)

    def _tidy(self) -> None:
        with suppress(OSError):
            self._folder.rmdir()
