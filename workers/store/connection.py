"""The Redis client, its scripts, and its failures in the service's own terms."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

from redis import exceptions
from redis.asyncio import BlockingConnectionPool, Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from graphgauge.errors import InputError
from graphgauge.schema.choices import STATUSES, STOPPED
from workers.errors import StoreFull, StoreUnavailable

TIMEOUT = 10.0
PIECE = 4 << 20
"""Bytes that Redis handles in milliseconds. Anything much larger is sent in pieces."""
MEMORY_FULL = "Redis is out of memory. Delete jobs or graphs, or raise its maxmemory"
DISK_FULL = "Redis's disk is full or cannot be written. Free some space there, and jobs go on by themselves"

Argument = bytes | str | int | float

# Each script begins with one of these lines, so that a Redis that is out of memory either runs all of it or refuses
# it at once. Without such a line Redis would stop it halfway, at its first write.
_EVEN_WHEN_FULL = "#!lua flags=allow-oom\n"
_UNLESS_FULL = "#!lua\n"
_READ_ONLY = "#!lua flags=no-writes\n"
_JOB_STATES = (
    f"local STATUSES = {{{', '.join(map(repr, STATUSES))}}}\n"
    f"local is_stopped = {{{', '.join(f'{status} = true' for status in STOPPED)}}}\n"
)
_SCRIPTS = {
    "create": (_UNLESS_FULL, "job", "create"),
    "answer": (_EVEN_WHEN_FULL, "job", "answer"),
    "claim": (_EVEN_WHEN_FULL, "job", "claim"),
    "retract_crash": (_EVEN_WHEN_FULL, "job", "retract_crash"),
    "renew": (_EVEN_WHEN_FULL, "job", "renew"),
    "charge": (_UNLESS_FULL, "job", "renew"),
    "stage": (_EVEN_WHEN_FULL, "job", "stage"),
    "commit": (_EVEN_WHEN_FULL, "job", "commit"),
    "cancel": (_EVEN_WHEN_FULL, "job", "cancel"),
    "resume": (_UNLESS_FULL, "job", "resume"),
    "replace_source": (_EVEN_WHEN_FULL, "job", "replace_source"),
    "update": (_EVEN_WHEN_FULL, "job", "update"),
    "search": (_READ_ONLY, "search"),
    "label": (_EVEN_WHEN_FULL, "label"),
    "delete": (_EVEN_WHEN_FULL, "job", "delete"),
    "parts": (_EVEN_WHEN_FULL, "job", "parts"),
    "limit": (_EVEN_WHEN_FULL, "limit"),
    "heartbeat": (_EVEN_WHEN_FULL, "heartbeat"),
    "graph": (_EVEN_WHEN_FULL, "graph"),
}


@contextmanager
def store_errors() -> Iterator[None]:
    """Raise any failure of Redis as `StoreUnavailable`, without the address, which may hold a password."""
    try:
        yield
    except exceptions.OutOfMemoryError as error:
        raise StoreFull(f"{MEMORY_FULL}.") from error
    except exceptions.AuthenticationError as error:
        raise StoreUnavailable("Redis refused the password. Check GRAPHGAUGE_REDIS_URL.") from error
    except exceptions.ResponseError as error:
        if "MISCONF " in str(error):
            raise StoreFull(f"{DISK_FULL}.") from error
        raise StoreUnavailable(f"Redis, which must be version 7 or later, answered: {str(error)[:200]}") from error
    except (exceptions.RedisError, exceptions.RedisClusterException, OSError) as error:
        raise StoreUnavailable("Redis cannot be reached. Check that it runs, and try again.") from error


class Connection:
    """Connects when first used. A script does no harm if it runs twice, since a reply can be lost."""

    def __init__(self, url: str | None) -> None:
        if not url:
            raise InputError("Set GRAPHGAUGE_REDIS_URL to the service's Redis, such as redis://localhost:6379/0.")
        self.url = url
        options: dict[str, Any] = {
            "socket_timeout": TIMEOUT,
            "socket_connect_timeout": TIMEOUT / 2,
            # Once, for the pooled connections that a restart of Redis has closed.
            "retry": Retry(NoBackoff(), 1, (exceptions.ConnectionError,)),
            "protocol": 2,
        }
        self.redis: Any
        try:
            if url.startswith(("redis+cluster://", "rediss+cluster://")):
                self.redis = RedisCluster.from_url(url.replace("+cluster", "", 1), max_connections=4096, **options)
            else:
                # No timeout for a free connection: a long queue means that we are busy, not that Redis is away.
                pool = BlockingConnectionPool.from_url(url, max_connections=64, timeout=None, **options)
                self.redis = Redis.from_pool(pool)
        except ValueError, exceptions.RedisClusterException:
            raise InputError(
                "GRAPHGAUGE_REDIS_URL must look like redis://host:6379/0, or start with rediss://, unix:// "
                "or redis+cluster://."
            ) from None
        folder = files("workers.store") / "lua"
        self._scripts = {
            name: self.redis.register_script(
                flags + _JOB_STATES + "".join((folder / f"{part}.lua").read_text() for part in parts)
            )
            for name, (flags, *parts) in _SCRIPTS.items()
        }

    async def script(self, name: str, keys: Sequence[str], *arguments: Argument) -> Any:
        with store_errors():
            return await self._scripts[name](keys, arguments)

    async def command(self, *words: Argument) -> Any:
        with store_errors():
            return await self.redis.execute_command(*words)

    async def commands(self, commands: Sequence[Sequence[Argument]]) -> list[Any]:
        """In one round trip; not atomic."""
        with store_errors():
            pipeline = self.redis.pipeline(transaction=False)
            for words in commands:
                pipeline.execute_command(*words)
            replies: list[Any] = await pipeline.execute()
            return replies

    async def disk_is_full(self) -> bool:
        """Redis then refuses PING along with every write."""
        try:
            await self.command("PING")
        except StoreFull:
            return True
        return False

    async def aclose(self) -> None:
        await self.redis.aclose()
