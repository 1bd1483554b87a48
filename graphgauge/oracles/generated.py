"""Generated networks as a job names them: a family and its parameters."""

import asyncio
from typing import Annotated, Literal

from pydantic import Field

from graphgauge.oracles.base import Environment, Oracle, Source


class OnDemandSource(Source):
    """A random network computed list by list: `even` has Poisson degrees, `heavy-tailed` a power law."""

    kind: Literal["generated"]
    family: Literal["even", "heavy-tailed"]
    vertices: int = Field(ge=16, le=10**12)
    mean_degree: float = Field(20, ge=3, le=500)
    seed: int = Field(0, ge=0, lt=2**63)

    async def open(self, environment: Environment) -> Oracle:
        from graphgauge.oracles.on_demand import OnDemandNetwork

        heavy_tailed = self.family == "heavy-tailed"
        return await asyncio.to_thread(
            OnDemandNetwork, self.vertices, self.mean_degree, heavy_tailed=heavy_tailed, seed=self.seed
        )


GeneratedSource = Annotated[OnDemandSource, Field(discriminator="family")]
