"""TLS settings for a Dask cluster or client (lesson 30). Needs `scale`."""

import ssl
from typing import Any

from distributed import Security


class LocalSecurity(Security):
    """Use `LocalSecurity.temporary()` in place of `security=True`, which can lose a worker.

    Dask closes connections without a TLS shutdown. OpenSSL then queues an error, and Python
    raises it on an unrelated connection (https://github.com/python/cpython/issues/148594).
    Dask's messages state their length, so it still detects one that is truncated.
    """

    # Security sets these, but declares them only in __slots__.
    tls_ca_file: str | None
    tls_client_cert: str | None

    def get_connection_args(self, role: str) -> dict[str, Any]:
        return _ignore_unexpected_eof(super().get_connection_args(role))

    def get_listen_args(self, role: str) -> dict[str, Any]:
        return _ignore_unexpected_eof(super().get_listen_args(role))


def _ignore_unexpected_eof(arguments: dict[str, Any]) -> dict[str, Any]:
    # The option and the error exist from OpenSSL 3.
    if context := arguments.get("ssl_context"):  # tcp:// has none
        context.options |= getattr(ssl, "OP_IGNORE_UNEXPECTED_EOF", 0)
    return arguments
