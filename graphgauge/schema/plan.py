"""What to measure and when to stop."""

import secrets
from typing import Annotated, Self

from pydantic import (
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from graphgauge.methods.specs import AnySpec, AutoMixingTimeSpec, AutoSpec, MethodSpec, PaperSpec
from graphgauge.model import MAX_ID_LENGTH, Spec, VertexId
from graphgauge.schema.attributes import Attributes

MOST_STARTS = 16
LARGEST_SAMPLE = 10_000

Precision = Annotated[
    float | None,
    Field(
        ge=0.001,
        lt=1,
        description="Relative half-width at which to stop; null spends the whole budget. "
        "A new job's is 0.1 unless given, or 0.25 for `auto-mixing-time`, or null beside `share_precision`.",
    ),
]
SharePrecision = Annotated[
    float | None,
    Field(ge=0.001, le=0.5, description="Go on until every share has this half-width: 0.03 is three points."),
]
Budget = Annotated[
    int | None,
    Field(ge=1, le=10**9, description="The most requests to send; 50,000 by default for a remote source."),
]


class Plan(Spec):
    """What to measure and when to stop: a job without its source."""

    start: VertexId | Annotated[list[VertexId], Field(min_length=1, max_length=MOST_STARTS)] | None = Field(
        None, description="One vertex, or several from different parts of the network, whose walks must agree."
    )
    method: MethodSpec = AutoSpec()
    precision: Precision = 0.1
    confidence: float = Field(0.95, ge=0.5, le=0.9999)
    max_requests: Budget = None
    seed: int | None = Field(None, ge=0, lt=2**63, description="Drawn and reported when missing.")
    attributes: Attributes | None = Field(
        None,
        description="What to report about the vertices. Null, or `*` beside others: what a preset or a graph's table "
        "has for free.",
    )
    share_precision: SharePrecision = None
    sample: int | None = Field(None, ge=1, le=LARGEST_SAMPLE, description="How many vertices to return, with weights.")

    @field_validator("attributes", "share_precision", "sample")
    @classmethod
    def _needs_auto(cls, asked: object, info: ValidationInfo) -> object:
        if asked and not isinstance(info.data.get("method", AutoSpec()), AutoSpec):
            raise ValueError("only the method auto gives this. Use it, or leave this out")
        return asked

    @model_validator(mode="after")
    def _precision_follows_the_method(self) -> Self:
        if isinstance(self.method, AutoMixingTimeSpec) and "precision" not in self.model_fields_set:
            object.__setattr__(self, "precision", self.method.usual_precision)  # the model is frozen
        elif self.share_precision and "precision" not in self.model_fields_set:
            object.__setattr__(self, "precision", None)
        return self

    @field_validator("start", mode="wrap")
    @classmethod
    def _one_or_several(cls, start: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(start)
        except ValidationError:
            raise ValueError(
                f"it must be an id of 1 to {MAX_ID_LENGTH:,} characters, or a list of 1 to {MOST_STARTS} such ids"
            ) from None

    @field_validator("method")
    @classmethod
    def _takes_these_starts(cls, method: AnySpec, info: ValidationInfo) -> AnySpec:
        if isinstance(method, PaperSpec) and isinstance(start := info.data.get("start"), list) and len(start) > 1:
            raise ValueError("the paper's methods walk from one start. Give one, or use auto or auto-mixing-time")
        return method

    @property
    def starts(self) -> list[str | None]:
        """None leaves the choice to the source."""
        return [*self.start] if isinstance(self.start, list) else [self.start]

    def settled(self, default_budget: int | None) -> Self:
        """The same plan with its seed drawn and its budget filled in."""
        seed = secrets.randbits(32) if self.seed is None else self.seed
        return self.model_copy(update={"seed": seed, "max_requests": self.max_requests or default_budget})
