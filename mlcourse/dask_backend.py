"""Run the tasks of `map_chunks` on an existing Dask cluster (lesson 30)."""

import asyncio
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from typing import Any
from uuid import uuid4

from joblib import parallel_config
lazy import distributed
lazy from distributed.comm import CommClosedError

from mlcourse.local_backend import TaskBackend
lazy from course_lib.dask_security import LocalSecurity

TIMEOUT_SECONDS = 5


@contextmanager
def use_scheduler(address: str) -> Iterator[None]:
    """Within this block, joblib sends its tasks to the Dask scheduler at `address`."""
    if find_spec("distributed") is None:
        raise ValueError('--scheduler needs Dask. Run: pip install "dask[distributed]"')
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise ValueError(f"{address!r} is not a scheduler's address. Write it as tcp://HOST:PORT.")
    security = LocalSecurity()  # reads Dask's configuration
    if address.startswith("tls:") and not (security.tls_ca_file and security.tls_client_cert):
        raise ValueError(
            f"{address} needs certificates. Set ca-file, client.cert and client.key under "
            "distributed.comm.tls in Dask's configuration."
        )
    try:
        thread_count = asyncio.run(
            asyncio.wait_for(_count_threads(address, security), TIMEOUT_SECONDS)
        )
    except OSError, MemoryError:  # Dask parses another protocol's greeting as a huge frame length.
        raise ValueError(
            f"No Dask scheduler answered at {address}. Check the address, that it is running "
            "and, for tls://, the certificates."
        ) from None
    if thread_count < 2:  # with one thread, joblib would run the tasks in this process
        raise ValueError(
            f"The cluster at {address} needs two or more worker threads, and has {thread_count}. "
            "Start some with: dask worker ADDRESS"
        )
    with distributed.Client(address, security=security) as client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # a chunk has up to 8 MB of mail
        specs = client.run(find_spec, "course_lib")
        specs[address] = client.run_on_scheduler(find_spec, "course_lib")
        if missing := [process for process, spec in specs.items() if spec is None]:
            raise ValueError(
                f"The course is missing at {missing[0]}. "
                "Install the course on the scheduler and on every worker."
            )
        try:
            with parallel_config(TaskBackend(partial(_run_task, client), thread_count)):
                yield
        except (
            CancelledError,
            ConnectionError,
            distributed.KilledWorker,
            CommClosedError,
        ) as error:
            raise ValueError(
                f"The cluster at {address} lost its workers or its connection "
                f"({type(error).__name__}). Read the workers' logs, then run the command again."
            ) from None


def _run_task(client: distributed.Client, task: partial[Any]) -> Any:
    """Return the task's result. Dask itself retries it on other workers if its worker dies."""
    # Within a `partial`, Dask does not search each item of the chunk for dependencies.
    key = f"{getattr(task.func, 'func', task.func).__name__}-{uuid4()}"
    future = client.submit(task, key=key)
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with suppress(TimeoutError):
            return future.result(timeout=TIMEOUT_SECONDS / 5)
        if client.nthreads():
            deadline = time.monotonic() + TIMEOUT_SECONDS
    raise ConnectionError("no worker is left")


async def _count_threads(address: str, security: LocalSecurity) -> int:
    """Query the scheduler without a `Client`, whose timeout does not cover a silent port."""
    connection_args = security.get_connection_args("client")
    async with distributed.rpc(address, connection_args=connection_args) as scheduler:
        return sum((await scheduler.ncores()).values())
