"""Numbers as people read them."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal

PLACES = 4
_WIDE = Context(prec=400)


def as_decimal(value: float) -> Decimal:
    """Drop the last binary digits, so that a computed 0.28124999999999994 is the tie it stands for."""
    return Decimal(f"{value + 0.0:.{12 if abs(value) < 1e7 else 15}g}")


def half_up(value: Decimal, places: int) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP, _WIDE)


def places_for(value: float) -> int:
    """Four decimals, more for a small number so that it keeps three digits, fewer for a large one."""
    if value == 0:
        return PLACES
    magnitude = math.floor(math.log10(abs(value)))
    return max(0, min(PLACES, 5 - magnitude)) if magnitude >= -2 else 2 - magnitude


def plain(value: Decimal) -> str:
    return f"{value:f}".replace("-", "−") if value else "0"


def figure(value: float) -> str:
    """A computed number, rounded half up as people do by hand: 0.28125 gives 0.2813."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if value and not 1e-6 <= abs(value) < 1e12:
        return f"{value:.3g}".replace("-", "−")
    number = as_decimal(value)
    return plain(half_up(number, 0 if number == number.to_integral_value() else places_for(value)))


def grouped(number: str) -> str:
    """A written number with its thousands marked."""
    return re.sub(r"^(−?)(\d{4,})", lambda found: f"{found[1]}{int(found[2]):,}", number)


def brief(value: float) -> str:
    """A figure for a card or a chart. Past seven digits it has four, and M, B or T."""
    if not 1e7 <= abs(value) < 1e15:
        text = figure(value)
        if re.fullmatch(r"−?\d+\.\d*0", text) and Decimal(text.lstrip("−")) == abs(as_decimal(value)):
            text = text.rstrip("0")  # zeros stay only where they show how far it was rounded
        return grouped(text)
    rounded = Context(4, ROUND_HALF_UP).create_decimal(as_decimal(value))
    thousands = min(4, rounded.adjusted() // 3)
    return plain(rounded.scaleb(-3 * thousands).normalize()) + "MBT"[thousands - 2]


def rough(value: float) -> str:
    """Three digits, for an estimate in a sentence."""
    if not 1e-6 <= abs(value) < 1e7:
        return brief(float(f"{value:.3g}"))
    return f"{half_up(as_decimal(value), 2 - math.floor(math.log10(abs(value)))):,f}".replace("-", "−")


def amount(value: float) -> str:
    """A count or weight: whole where it is, with thousands grouped."""
    if value and not 0.01 <= abs(value) < 1e15:
        return figure(value)
    return f"{half_up(as_decimal(value), 2).normalize():,f}".replace("-", "−")


def percent(share: float, places: int = 1) -> str:
    shown = half_up(as_decimal(share * 100), places)
    if share > 0 and not shown:
        return f"<{10.0**-places:.{places}f}%"
    return f"{plain(shown.normalize())}%"


def typed(value: float) -> str:
    """The text for an entry field: every digit that matters, and no more."""
    return "" if math.isnan(value) else f"{value:.12g}"


def counted(number: float, noun: str, plural: str = "") -> str:
    return f"{amount(number)} {noun if number == 1 else plural or noun + 's'}"
