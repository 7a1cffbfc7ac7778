"""Validation of the parameters of GlyphClassifier."""

from typing import Any, Literal, get_args

from ..validation import validate_integer
from .features import CANVAS_SIDES, Features
from .matcher import Framing
from .rules import Rule

type Selection = Literal["random", "condense"]

_CHOICES = frozendict(
    features=("auto", *get_args(Features.__value__)),
    rule=get_args(Rule.__value__),
    selection=get_args(Selection.__value__),
    framing=("auto", *get_args(Framing.__value__)),
    adapt=(True, False),
)


def validate_parameters(parameters: dict[str, Any], stored_count: int) -> dict[str, Any]:
    """Returns a copy with built-in types instead of NumPy scalars, which JSON cannot represent."""
    validated = dict(parameters)
    for name, choices in _CHOICES.items():
        if validated[name] not in choices:
            raise ValueError(f"{name} must be one of {choices}, not {validated[name]!r}")
    validated["adapt"] = bool(validated["adapt"])
    max_features = CANVAS_SIDES["pca"] ** 2
    validated["n_features"] = validate_integer(
        "n_features", validated["n_features"], 1, max_features
    )
    for name, minimum, maximum, note in (
        ("pool", validated["n_features"], max_features, ""),
        ("k", 1, stored_count, "the size of the stored set"),
        ("max_per_class", 1, None, ""),
        ("random_state", 0, None, ""),
    ):
        if validated[name] is not None:
            validated[name] = validate_integer(name, validated[name], minimum, maximum, note=note)
    features = validated["features"]
    if validated["rule"] == "matches" and features not in ("auto", "pixels"):
        raise ValueError(f'rule="matches" requires features="pixels", not {features!r}')
    if validated["pool"] is not None and features != "pca":
        raise ValueError(f'pool requires features="pca", not {features!r}')
    return validated
