"""What a job asks about the vertices."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from graphgauge.model import Spec

MOST_ATTRIBUTES = 20
MOST_GROUPS = 50
LONGEST_TEXT = 100
MISSING, OTHER = "(missing)", "(other)"
USUAL = "*"
"""Among the names asked for, it stands for those that the source gives when none is named."""

_AGO = re.compile(r"(\d{1,5}) *(hour|day|week|year)s? +ago")
_SECONDS = {"hour": 3600, "day": 86400, "week": 7 * 86400, "year": 365.25 * 86400}


def seconds_of(text: str) -> float:
    """Since 1970, of an ISO date or time. One without a zone is in UTC."""
    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def place_of(cut: float | str, now: float) -> float:
    if not isinstance(cut, str):
        return cut
    ago = _AGO.fullmatch(cut)
    return now - int(ago[1]) * _SECONDS[ago[2]] if ago else seconds_of(cut)


def _valid_cut(cut: float | str) -> float | str:
    if isinstance(cut, str) and re.fullmatch(r"-?\d{1,15}(\.\d+)?", cut := cut.strip()):
        return float(cut)
    try:
        place_of(cut, 0)
    except ValueError:
        raise ValueError('a range ends at a number, a date such as 2026-01-31, or a time like "30 days ago"') from None
    return cut


def as_text(value: object) -> str:
    """A value as the name of its group."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.15g}" if isinstance(value, float) else str(value)


Cut = Annotated[float | Annotated[str, Field(max_length=40)], AfterValidator(_valid_cut)]
Label = Annotated[str, Field(min_length=1, max_length=LONGEST_TEXT)]


class Attribute(Spec):
    path: str = Field(min_length=1, max_length=1024, description="JMESPath into an entry, or a table's column.")
    ranges: list[Cut] = Field(
        [], max_length=MOST_GROUPS - 1, description='Where to cut numbers or dates: 10, "2026-01-31", "30 days ago".'
    )
    values: list[Annotated[Label, BeforeValidator(as_text)]] = Field(
        [], max_length=MOST_GROUPS, description="Groups to report even if they are never met."
    )
    lookup: bool | None = Field(
        None, description="Whether it comes from a profile, which costs requests. Null leaves that to the source."
    )

    @model_validator(mode="after")
    def _cuts_are_of_one_kind(self) -> Self:
        if len({isinstance(cut, str) for cut in self.ranges}) > 1:
            raise ValueError("`ranges` are all numbers or all dates")
        return self


def _written_out(asked: Any) -> Any:
    if isinstance(asked, list | tuple) and all(isinstance(name, str) for name in asked):
        asked = {name: name for name in asked}
    if not isinstance(asked, dict):
        raise ValueError('give a list of fields, or an object such as {"name": "path into an entry"}')
    return {
        name: {"path": each} if isinstance(each, str) else {"path": name} | each if isinstance(each, dict) else each
        for name, each in asked.items()
    }


Attributes = Annotated[
    dict[Label, Attribute],
    Field(max_length=MOST_ATTRIBUTES),
    BeforeValidator(_written_out, json_schema_input_type=dict[str, str | Attribute] | list[str]),
]
