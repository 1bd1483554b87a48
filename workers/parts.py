from workers.work import Work


class Sharing:
    def __init__(self, work: Work) -> None:
        self._work = work

    async def advance(self, seconds: float) -> None:
        await self._work.run.advance(seconds)
