"""Restrict the calling thread, and what it starts, with Linux's Landlock security module.

The constants are those of linux/landlock.h. The system call numbers are the same on every
current architecture.
"""

import ctypes
import os
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
CREATE_RULESET_VERSION = RULE_PATH_BENEATH = 1
PR_SET_NO_NEW_PRIVS = 38

EXECUTE, WRITE_FILE, READ_FILE, READ_DIRECTORY = 1, 1 << 1, 1 << 2, 1 << 3
MAKE_DEVICE = 1 << 6 | 1 << 11
TRUNCATE = 1 << 14
READ = READ_FILE | READ_DIRECTORY
ALL_EXCEPT_EXECUTE = ~(EXECUTE | MAKE_DEVICE)

# ABI version -> the (file system, network, scope) restrictions that it added.
RESTRICTIONS_BY_VERSION = {
    1: ((1 << 13) - 1, 0, 0),  # execute, read, write, create and remove
    2: (1 << 13, 0, 0),  # move between directories
    3: (TRUNCATE, 0, 0),
    4: (0, 0b11, 0),  # TCP
    5: (1 << 15, 0, 0),  # ioctl on devices
    6: (0, 0, 0b11),  # abstract Unix sockets and signals
    9: (1 << 16, 0, 0),  # named Unix sockets
    10: (0, 0b1100, 0),  # UDP
}


def get_abi_version() -> int:
    """Return the kernel's Landlock ABI version, or 0 if Landlock is unavailable."""
    if sys.platform != "linux":
        return 0
    try:
        return _call_kernel(CREATE_RULESET, None, 0, CREATE_RULESET_VERSION)
    except OSError:
        return 0


def restrict_self(rules: Iterable[tuple[Path, int]]) -> None:
    """Deny all that the kernel can deny, except each rule's rights on and below its path."""
    version = get_abi_version()
    supported = [masks for added, masks in RESTRICTIONS_BY_VERSION.items() if added <= version]
    file_rights, network_rights, scopes = map(sum, zip(*supported))
    attributes = struct.pack("=QQQ", file_rights, network_rights, scopes)
    ruleset = _call_kernel(CREATE_RULESET, attributes, len(attributes), 0)
    for path, rights in rules:
        if path.exists():
            _add_rule(ruleset, path, rights & file_rights)
    ctypes.CDLL(None).prctl(PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    _call_kernel(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _add_rule(ruleset: int, path: Path, rights: int) -> None:
    if not path.is_dir():
        rights &= READ_FILE | WRITE_FILE | TRUNCATE  # the kernel rejects directory rights here
    descriptor = os.open(path, os.O_PATH)
    try:
        rule = struct.pack("=Qi", rights, descriptor)
        _call_kernel(ADD_RULE, ruleset, RULE_PATH_BENEATH, rule, 0)
    finally:
        os.close(descriptor)


def _call_kernel(*arguments: int | bytes | None) -> int:
    values = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result = ctypes.CDLL(None, use_errno=True).syscall(*values)
    if result < 0:
        error_number = ctypes.get_errno()
        raise OSError(error_number, f"Landlock: {os.strerror(error_number)}")
    return result
