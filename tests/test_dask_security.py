import pickle
import ssl

import pytest

pytest.importorskip("distributed")

from course_lib.dask_security import LocalSecurity


@pytest.mark.parametrize("role", ["client", "scheduler", "worker"])
def test_contexts_require_a_certificate_and_ignore_unexpected_eof(role):
    security = pickle.loads(pickle.dumps(LocalSecurity.temporary()))  # as a worker receives it
    for arguments in (security.get_connection_args(role), security.get_listen_args(role)):
        assert arguments["require_encryption"]
        assert arguments["ssl_context"].verify_mode == ssl.CERT_REQUIRED
        assert arguments["ssl_context"].options & ssl.OP_IGNORE_UNEXPECTED_EOF
