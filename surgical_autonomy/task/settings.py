"""The types of the settings. Their defaults and meanings are in config/parameters.yaml."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, field_validator, model_validator

from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import (
    Document,
    FieldError,
    Model,
    Name,
    Number,
    Pixels,
    Positive,
    Topic,
    VersionedModel,
    overlay,
    packaged,
    suggestion,
)
from surgical_autonomy.task.values import Intrinsics

Fraction = Annotated[Number, Field(ge=0, le=1)]
Distance = Annotated[Positive, Field(le=0.5)]
Delay = Annotated[Number, Field(ge=0, le=2)]
SmallShift = Annotated[Number, Field(ge=0, le=0.03)]
SmallTurn = Annotated[Number, Field(ge=0, le=0.5)]


class PerceptionSettings(Model):
    min_saturation: Fraction
    min_brightness: Fraction
    hue_tolerance: Annotated[Positive, Field(le=180)]
    peg_search_radius: Distance
    at_distance: Distance
    forget_after: Positive
    correct_arms: bool
    max_correction: SmallShift


class PlannerSettings(Model):
    sequential: bool
    look_ahead: Annotated[int, Field(ge=0, le=8)]
    plan_timeout: Positive
    action_timeout: Positive
    effect_timeout: Positive
    max_retries: Annotated[int, Field(ge=0)]
    input_timeout: Positive
    step_preview: Annotated[Number, Field(ge=0, le=30)]


class ControllerSettings(Model):
    rate: Annotated[Number, Field(ge=20, le=1000)]
    max_speed: Annotated[Number, Field(ge=0.001, le=1)]
    max_acceleration: Annotated[Number, Field(ge=0.001, le=10)]
    max_jerk: Annotated[Number, Field(ge=0.01, le=1000)]
    max_turn_rate: Annotated[Number, Field(ge=0.01, le=10)]
    max_jaw_rate: Annotated[Number, Field(ge=0.01, le=20)]
    travel_clearance: Distance
    min_arm_gap: Distance
    workspace_margin: Distance
    workspace_height: Distance
    max_tracking_error: Distance
    feedback_timeout: Positive
    scene_timeout: Positive
    heartbeat_timeout: Positive

    def slowed(self, share: float) -> "ControllerSettings":
        """With lower speeds. The acceleration stays, so that braking is no slower."""
        speeds = ("max_speed", "max_turn_rate", "max_jaw_rate")
        return self.model_copy(update={name: share * getattr(self, name) for name in speeds})


class Conditions(Model):
    """A flaw that is not named is absent."""

    colour_noise: Annotated[Number, Field(ge=0, le=100)]
    depth_noise: Annotated[Number, Field(ge=0, le=0.1)]
    depth_noise_spread: Annotated[Number, Field(ge=0, le=20)] = 0
    depth_holes: Fraction = 0
    false_edges: Fraction = 0
    stereo_baseline: Annotated[Number, Field(ge=0, le=0.2)] = 0
    image_delay: tuple[Delay, Delay] = (0, 0)
    brightness_change: Fraction = 0
    colour_cast: Fraction = 0
    shiny_tools: bool = False
    clutter: Annotated[int, Field(ge=0, le=50)] = 0
    tip_error: SmallShift = 0
    camera_shift: SmallShift = 0
    camera_turn: SmallTurn = 0
    board_shift: SmallShift = 0
    board_turn: SmallTurn = 0
    mishaps: Annotated[int, Field(ge=0, le=4)] = 0


class SimulatorSettings(Model):
    camera_rate: Annotated[Positive, Field(le=100)]
    image_width: Pixels
    image_height: Pixels
    vertical_field: Annotated[Positive, Field(lt=3)]
    nearest_range: Annotated[Number, Field(ge=0, le=2)]
    collision_force: Positive
    conditions: dict[Name, Conditions]

    @field_validator("conditions", mode="before")
    @classmethod
    def _inherit(cls, named: Any) -> Any:
        """Conditions may extend others that stand above them."""
        if not isinstance(named, dict):
            return named
        resolved: dict[str, Any] = {}
        for name, own in named.items():
            resolved[name] = own
            if isinstance(own, dict) and "extends" in own:
                base = str(own["extends"]).lower()
                if base == name or base not in resolved:
                    others = [each for each in resolved if each != name]
                    raise FieldError((name, "extends"), suggestion(base, others))
                changes = {key: value for key, value in own.items() if key != "extends"}
                resolved[name] = overlay(resolved[base], changes)
        return resolved

    def intrinsics(self) -> Intrinsics:
        return Intrinsics.centred(self.image_width, self.image_height, self.vertical_field)

    def conditions_named(self, name: str) -> Conditions:
        if name.lower() not in self.conditions:
            raise InputError(f"unknown conditions '{name}'; {suggestion(name, self.conditions)}")
        return self.conditions[name.lower()]


class RecorderSettings(Model):
    colour_quality: Annotated[int, Field(ge=1, le=100)]
    lossless_colour: bool
    extra_topics: list[Topic]


class Settings(VersionedModel):
    perception: PerceptionSettings
    task_planner: PlannerSettings
    arm_controller: ControllerSettings
    recorder: RecorderSettings
    simulator: SimulatorSettings

    @model_validator(mode="after")
    def _check_frames_come_in_time(self) -> "Settings":
        timeout = min(self.task_planner.input_timeout, self.arm_controller.scene_timeout)
        if 1.5 / self.simulator.camera_rate > timeout:
            cause = (
                f"frames would be stale after {timeout:g} s: raise input_timeout and scene_timeout"
            )
            raise FieldError(("simulator", "camera_rate"), cause)
        return self


def load_settings(path: Path | None = None) -> Settings:
    """The default settings, with those in `path` laid over them."""
    return settings_from(Document.read(path) if path else Document("", {}, {}))


def settings_from(document: Document) -> Settings:
    defaults, changes = _by_node(Document.read(packaged("parameters.yaml"))), _by_node(document)
    return replace(changes, data=overlay(defaults.data, changes.data)).validate(Settings)


def _by_node(document: Document) -> Document:
    """A parameter file without its `ros__parameters` level."""
    level = "ros__parameters"
    data = {
        node: section[level] if isinstance(section, dict) and set(section) == {level} else section
        for node, section in document.data.items()
    }
    lines = {tuple(p for p in place if p != level): n for place, n in document.lines.items()}
    return Document(document.source, data, lines)
