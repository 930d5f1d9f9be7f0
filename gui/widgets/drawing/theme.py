"""Colours, light and dark."""

from dataclasses import dataclass
from functools import lru_cache

# Okabe and Ito's colour-blind-safe hues, then three of Paul Tol's. Green is left to importance.
_CLASS_HUES = (
    *("#0072b2", "#e69f00", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#f0e442", "#5b47c2", "#999933", "#a12a66", "#8c8c8c"),
)


@dataclass(frozen=True)
class Theme:
    ground: str
    panel: str
    text: str
    muted: str
    line: str
    accent: str
    accent_soft: str
    bar: str
    warning: str
    warning_soft: str


LIGHT = Theme(
    ground="#f5f6f8",
    panel="#ffffff",
    text="#16191f",
    muted="#5b6478",
    line="#dfe3e9",
    accent="#0f766e",
    accent_soft="#e2f2f0",
    bar="#7fbfb8",
    warning="#b93815",
    warning_soft="#fdeee6",
)
DARK = Theme(
    ground="#14171c",
    panel="#1e2229",
    text="#e8eaee",
    muted="#9aa3b5",
    line="#343a46",
    accent="#4fd1c0",
    accent_soft="#173a38",
    bar="#2f8a80",
    warning="#ff9a76",
    warning_soft="#40261e",
)


@lru_cache(maxsize=4096)
def mix(colour: str, other: str, share: float) -> str:
    """`colour` moved `share` of the way to `other`."""
    channels = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(own + (theirs - own) * share) for own, theirs in channels).hex()


@lru_cache(maxsize=256)
def class_colour(position: int) -> str:
    """Past ten classes the hues return lighter and then darker, which every kind of eye can tell."""
    lap, hue = divmod(position, len(_CLASS_HUES))
    return mix(_CLASS_HUES[hue], *(("#ffffff", 0), ("#ffffff", 0.55), ("#000000", 0.4))[lap % 3])
