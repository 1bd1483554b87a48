"""The workers' settings, and those that only the API reads."""

import re

from pydantic import Field, SecretStr, ValidationError, field_validator

from graphgauge.errors import InputError
from workers.settings import Settings


class ServiceSettings(Settings):
    max_upload_mb: int = Field(2048, ge=1, description="MiB in an uploaded file, before and after decompression.")
    demo_url: str | None = Field(None, pattern=r"^https?://[^/\s]+$", description="Where the demo network runs.")

    @field_validator("token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        if token is None:
            return None
        text = token.get_secret_value().strip()  # a secret read from a file ends in a newline
        if not re.fullmatch(r"[!-~]+", text):
            raise ValueError("it travels in a header, so use ASCII letters, digits and punctuation, with no spaces")
        return SecretStr(text)

    @property
    def max_upload_bytes(self) -> int:
        return self.max_upload_mb * 2**20


def read_settings() -> ServiceSettings:
    try:
        return ServiceSettings()
    except ValidationError as error:
        faults = (
            f"GRAPHGAUGE_{str(fault['loc'][0]).upper()}: {fault['msg'].removeprefix('Value error, ')}."
            for fault in error.errors()
        )
        raise InputError(" ".join(faults)) from None
