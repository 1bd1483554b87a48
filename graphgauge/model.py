"""The base class and field types shared by everything that users write in a job."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    SecretStr,
    SerializationInfo,
    ValidationError,
)

from graphgauge.errors import InputError

MAX_ID_LENGTH = 4096
"""Characters in a vertex id; twice the longest Bluesky DID."""


class Spec(BaseModel):
    """A misspelt field must fail, not fall back to a default. Errors never echo input: it may be a token."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)


def _id_as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _hide_unless_revealed(secret: SecretStr, info: SerializationInfo) -> str:
    return secret.get_secret_value() if info.context and info.context.get("reveal") else str(secret)


VertexId = Annotated[
    str,
    Field(min_length=1, max_length=MAX_ID_LENGTH),
    BeforeValidator(_id_as_text, json_schema_input_type=str | int),
]

Secret = Annotated[SecretStr, PlainSerializer(_hide_unless_revealed, return_type=str)]
"""Dumps as asterisks, unless dumped with ``context={"reveal": True}`` for a worker to use."""


_REMEDIES = {
    "extra_forbidden": "there is no such field; check its spelling or remove it",
    "missing": "it is required; add it",
    "union_tag_invalid": "its {discriminator} must be one of {expected_tags}",  # pydantic's own text repeats the input
    "model_attributes_type": "it must be an object, in braces",
    "union_tag_not_found": "it needs a {discriminator}; add it",
}


def explain(error: ValidationError) -> InputError:
    """A validation failure as one message that names each field."""
    return explain_faults(error.errors(include_input=False))


def explain_faults(found: Sequence[Mapping[str, Any]]) -> InputError:
    faults = []
    for fault in found[:10]:
        path = [str(part) for part in fault["loc"]]
        if path[:1] in (["source"], ["method"]):  # drop the tags that chose the union's member
            del path[1 : 3 if path[1:2] == ["generated"] else 2]
        remedy = _REMEDIES.get(fault["type"], "").format_map(fault.get("ctx", {}))
        faults.append((".".join(path), remedy or fault["msg"].removeprefix("Value error, ")))
    message = " ".join(f"{field or 'input'}: {text.rstrip('.')}." for field, text in faults)
    return InputError(message, field=faults[0][0] or None)


def validated[M: BaseModel](model: type[M], fields: object) -> M:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise explain(error) from None
