"""List prices. Loading genai-prices takes a third of a start, so what it said is kept in a small file."""

import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from allheard.core.files import make_folder, write_whole
from allheard.core.settings.schema import Price

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice

_HALF_HOUR, _DAY, _MONTH = 1800, 86_400, 30 * 86_400
_UNTIL_AN_UPGRADE = 1000 * _MONTH
_VERSION = r"-\d+(?:[.-]\d\d?)?"
# A program's short names stand for the newest model of a family.
_FAMILIES = {
    "anthropic": {
        "default": f"claude-opus{_VERSION}",
        **{size: f"claude-{size}{_VERSION}" for size in ("opus", "sonnet", "haiku", "fable")},
    },
    "openai": {"default": f"gpt{_VERSION}(?:-astra)?"},
    "google": {
        **dict.fromkeys(("default", "pro"), f"gemini{_VERSION}-pro(?:-preview)?"),
        **{size: f"gemini{_VERSION}-{size}" for size in ("flash", "flash-lite")},
    },
}

PriceTiers = list[tuple[int, Price]]
"""Each price with the input tokens above which it applies to the whole call. It is empty if none is known."""


class _PriceNotes(msgspec.Struct):
    library: int
    """The library was installed at this time. Another release may have other prices."""
    prices: dict[str, tuple[float, PriceTiers]] = {}
    states_costs: dict[str, tuple[float, bool]] = {}
    """Each entry of both tables begins with the time at which it lapses."""


def list_price(source: str, model: str) -> PriceTiers:
    """`source` is a vendor's id in the library, or a server's address."""
    notes, key, now = _notes(), f"{source} {model}", time.time()
    if key not in notes.prices or notes.prices[key][0] <= now:
        tiers, span = _look_up(source, model)
        notes.prices[key] = (now - now % span + span, tiers)
        _save()
    return notes.prices[key][1]


def servers_price(address: str, model: str) -> PriceTiers:
    lapses, tiers = _notes().prices.get(f"listed {address} {model}", (0, []))
    return tiers if lapses > time.time() else []


def note_servers_prices(address: str, prices: Mapping[str, Price]) -> None:
    """Some servers give prices in their list of models, which `init` reads."""
    lapses = time.time() + _MONTH
    _notes().prices.update(
        {f"listed {address} {name}": (lapses, [(0, each)]) for name, each in prices.items()}
    )
    _save()


def states_costs(address: str) -> bool | None:
    """It tells whether the server's last answer came with its cost. None if it has not answered lately."""
    lapses, stated = _notes().states_costs.get(address, (0, False))
    return stated if lapses > time.time() else None


def note_stated_cost(address: str, stated: bool) -> None:
    if states_costs(address) != stated:
        _notes().states_costs[address] = (time.time() + _MONTH, stated)
        _save()


def _look_up(source: str, model: str) -> tuple[PriceTiers, int]:
    """The prices, and the span of time within which they do not change."""
    import genai_prices
    from genai_prices.data_snapshot import get_snapshot
    from genai_prices.types import TimeOfDateConstraint

    if family := _FAMILIES.get(source, {}).get(model.removesuffix("[1m]")):
        vendor = next(vendor for vendor in get_snapshot().providers if vendor.id == source)
        names = [each.id for each in vendor.models if re.fullmatch(family, each.id)]
        model = max(names, key=lambda name: [*map(int, re.findall(r"\d+", name))], default=model)
    usage = genai_prices.Usage(input_tokens=1, output_tokens=1)
    try:
        if "://" in source:
            found = genai_prices.calc_price(usage, model, provider_api_url=source)
        else:
            found = genai_prices.calc_price(usage, model, provider_id=source)
    except (LookupError, ValueError):
        return [], _UNTIL_AN_UPGRADE
    if not found.total_price and "free" not in model:
        return [], _UNTIL_AN_UPGRADE  # The library reckons a model that has no price at nothing.
    conditions = found.model.prices if isinstance(found.model.prices, list) else []
    if any(isinstance(each.constraint, TimeOfDateConstraint) for each in conditions):
        return _tiers(found.model_price), _HALF_HOUR
    is_announced = any(
        each.constraint and not each.constraint.active(datetime.now(UTC)) for each in conditions
    )
    return _tiers(found.model_price), _DAY if is_announced else _UNTIL_AN_UPGRADE


def _tiers(listed: "ModelPrice") -> PriceTiers:
    from genai_prices.types import TieredPrices

    rates = [listed.input_mtok, listed.output_mtok, listed.cache_read_mtok, listed.cache_write_mtok]
    starts = {tier.start for rate in rates if isinstance(rate, TieredPrices) for tier in rate.tiers}

    def price_above(start: int) -> Price:
        read, written, cached, cache_write = (
            [rate.base, *(tier.price for tier in rate.tiers if tier.start <= start)][-1]
            if isinstance(rate, TieredPrices)
            else rate
            for rate in rates
        )
        fresh = float(read or 0)
        return Price(fresh, float(written or 0), float(cached or fresh), float(cache_write or fresh))

    return [(start, price_above(start)) for start in sorted({0, *starts})]


def _notes() -> _PriceNotes:
    return _read_notes(_file())


def _file() -> Path:
    return _file_for(os.environ.get("ALLHEARD_HOME"), os.environ.get("HOME"))


@cache
def _file_for(own_folder: str | None, _user: str | None) -> Path:
    if own_folder:
        return Path(own_folder).expanduser().absolute() / "prices.json"
    from platformdirs import user_cache_path

    return user_cache_path("allheard", False) / "prices.json"


@cache
def _read_notes(file: Path) -> _PriceNotes:
    library = find_spec("genai_prices")
    installed = os.stat(library.origin).st_mtime_ns if library and library.origin else 0
    with suppress(OSError, msgspec.DecodeError, UnicodeError):
        if (notes := msgspec.json.decode(file.read_bytes(), type=_PriceNotes)).library == installed:
            return notes
    return _PriceNotes(installed)


def _save() -> None:
    with suppress(OSError):  # Without the file, the next start is only slower.
        make_folder(_file().parent)
        write_whole(_file(), msgspec.json.encode(_notes()))
