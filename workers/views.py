"""What the service shows besides jobs."""

from datetime import datetime

from pydantic import BaseModel, Field

from graphgauge.files import GraphSummary


class Visit(BaseModel):
    walker: int
    step: int = Field(description="The step of the first of these visits.")
    count: int


class VertexVisits(BaseModel):
    """One vertex's visit list, as the last commit stored it."""

    vertex: str
    visits: list[Visit]
    intersections: int = Field(description="Pairs of these visits by two different walkers of one experiment.")


class ProposedBudget(BaseModel):
    max_requests: int | None = Field(description="The total for the job. Null for one that has no budget.")


class StoredGraph(GraphSummary):
    id: str
    name: str | None = None
    created_at: datetime


class Health(BaseModel):
    redis: bool = Field(description="Whether Redis answers.")
    workers: int = Field(description="Workers that have been heard from lately.")
