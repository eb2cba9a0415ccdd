"""Map a function over chunks of items, on the backend that `joblib.parallel_config` selects."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from joblib import Parallel, delayed
lazy from tqdm import tqdm

MAX_CHUNK_BYTES, MAX_CHUNK_LENGTH = 2**23, 4000
MAX_SERIAL_CHUNKS = 2  # a job of this size finishes before worker processes could start


def map_chunks[T, R](
    function: Callable[[list[T]], R],
    items: Iterable[T],
    get_size: Callable[[T], int],
    progress_label: str | None = None,
) -> Iterator[R]:
    """Yield `function(chunk)` for each chunk of `items`, in order, holding only a few in memory."""
    if progress_label:  # `delay` hides the counter of a job that ends or fails immediately
        items = tqdm(items, progress_label, unit=" items", mininterval=0.5, delay=0.5)
    chunks = _split_chunks(items, get_size)
    first_chunks = list(islice(chunks, MAX_SERIAL_CHUNKS + 1))
    if len(first_chunks) <= MAX_SERIAL_CHUNKS:
        return map(function, first_chunks)
    tasks = map(delayed(function), chain(first_chunks, chunks))
    return Parallel(return_as="generator", batch_size=1)(tasks)


def _split_chunks[T](items: Iterable[T], get_size: Callable[[T], int]) -> Iterator[list[T]]:
    chunk, byte_count = [], 0
    for item in items:
        chunk.append(item)
        byte_count += get_size(item)
        if byte_count >= MAX_CHUNK_BYTES or len(chunk) == MAX_CHUNK_LENGTH:
            yield chunk
            chunk, byte_count = [], 0
    if chunk:
        yield chunk
