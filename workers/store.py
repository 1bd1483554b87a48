"""One process's way into the shared state."""

from workers.connection import Connection
from workers.graphs import Graphs
from workers.lease import Lease
from workers.records import Records
from workers.settings import Settings
from workers.sources import Sources
from workers.tasks import Tasks


class Store:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.connection = Connection(settings.redis_url)
        self.records = Records(self.connection)
        self.graphs = Graphs(self.connection)
        self.sources = Sources(self.graphs, settings)
        self.tasks = Tasks(self.connection.url)

    def lease(self, job_id: str) -> Lease:
        return Lease(self.connection, self.settings, job_id)

    async def aclose(self) -> None:
        await self.tasks.aclose()
        await self.connection.aclose()
