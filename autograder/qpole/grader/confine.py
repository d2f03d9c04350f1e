"""Confining the current process for good, on Linux, with no privileges and no exec.

Landlock decides which files it may open. Seccomp allows only the system calls that computing
needs, which leaves out the network, new processes, signals, and the changes to files that Landlock
does not cover (modes, owners, times). Resource limits cap its memory and file sizes.
"""

import ctypes
import errno
import os
import resource
import site
import socket
import sys
import sysconfig
import termios
from pathlib import Path

import gymnasium
import numpy

import qpole
from qpole.grader.protocol import Order

ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir umask mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 flock
    mmap mremap munmap mprotect madvise brk membarrier futex set_robust_list rseq sched_yield
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group
    clock_gettime clock_getres gettimeofday time times nanosleep clock_nanosleep getrusage
    poll ppoll select pselect6 getrandom sched_getaffinity getcpu sysinfo uname getrlimit
    getpid gettid getppid getuid geteuid getgid getegid ftruncate
    epoll_create1 epoll_ctl epoll_wait epoll_pwait getsockname getsockopt sendto recvfrom
""".split()  # noqa: SIM905
SYSTEM_PATHS = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share/fonts", "/usr/share/zoneinfo"),
    *("/etc/ld.so.cache", "/dev/urandom", "/sys/devices/system/cpu"),
)
# From seccomp.h, sched.h and fcntl.h.
_ALLOW, _ERRNO, _EQUAL, _MASKED_EQUAL, _CLONE_THREAD = 0x7FFF0000, 0x00050000, 4, 7, 0x10000
_UNEQUAL, _SOCKET_TYPE = 1, 0xF
_HARMLESS_FCNTL = (0, 1, 2, 3, 4, 1030)  # duplicating a descriptor, and its flags


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("a", ctypes.c_uint64),
        ("b", ctypes.c_uint64),
    )


class Confinement:
    """Prepared once, before forking; applied in each child."""

    def __init__(self) -> None:
        self.problem = ""
        try:
            import py_landlock

            self.landlock = py_landlock
            py_landlock.get_abi_version()
            self.seccomp = ctypes.CDLL("libseccomp.so.2")
            self.filter = self._system_call_filter()
        except Exception as error:
            self.problem = f"Landlock and libseccomp are needed ({error})"
        self.readable = _library_paths()

    def _system_call_filter(self) -> ctypes.c_void_p:
        library = self.seccomp
        library.seccomp_init.restype = ctypes.c_void_p
        context = ctypes.c_void_p(library.seccomp_init(_ERRNO | errno.EPERM))

        def rule(call: str, *tests: _Comparison, action: int = _ALLOW) -> None:
            number = library.seccomp_syscall_resolve_name(call.encode())
            if number >= 0:  # not every processor has every call
                listed = (_Comparison * len(tests))(*tests)
                _succeeds(
                    library.seccomp_rule_add_array(context, action, number, len(tests), listed)
                )

        for call in ALLOWED:
            rule(call)
        rule("clone", _Comparison(0, _MASKED_EQUAL, _CLONE_THREAD, _CLONE_THREAD))
        rule("clone3", action=_ERRNO | errno.ENOSYS)  # libc then uses clone, whose flags we see
        # An event loop, for `await`, talks to itself through a pair that can reach nothing else.
        rule("socketpair", _Comparison(1, _MASKED_EQUAL, _SOCKET_TYPE, socket.SOCK_STREAM))
        rule("ioctl", _Comparison(1, _EQUAL, termios.FIONBIO, 0))
        rule("ioctl", _Comparison(1, _UNEQUAL, termios.FIONBIO, 0), action=_ERRNO | errno.ENOTTY)
        rule("prlimit64", _Comparison(2, _EQUAL, 0, 0))  # reading limits only
        for command in _HARMLESS_FCNTL:
            rule("fcntl", _Comparison(1, _EQUAL, command, 0))
        # Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
        for call, flags in (("open", 1), ("openat", 2)):
            rule(call, _Comparison(flags, _MASKED_EQUAL, os.O_TRUNC, 0))
            for mode in (os.O_WRONLY, os.O_RDWR):
                rule(call, _Comparison(flags, _MASKED_EQUAL, os.O_ACCMODE, mode))
        return context

    def apply(self, order: Order) -> None:
        """Leave one folder to write in. Raises OSError if anything cannot be done."""
        if self.problem:
            raise OSError(self.problem)
        for path in self.readable:
            if Path(order.private).is_relative_to(path):
                raise OSError(f"the course lies inside {path}, which students' code has to read")
        # What was loaded for other students does not count against this one.
        loaded = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        rules = self.landlock.Landlock(strict=False)
        access = self.landlock.AccessFs
        try:
            for path in self.readable:
                listing = access.READ_DIR if path.is_dir() else access(0)
                rules.add_path_rule(path, access=access.READ_FILE | listing)
            rules.add_path_rule(os.devnull, access=access.READ_FILE | access.WRITE_FILE)
            rules.allow_read_write(order.folder).apply()
        except self.landlock.LandlockError as error:
            raise OSError(f"Landlock failed ({error})") from error
        for limit, most in (
            (resource.RLIMIT_AS, loaded + order.limits.memory_mb * 2**20),
            (resource.RLIMIT_FSIZE, order.limits.output_mb * 2**20),
            (resource.RLIMIT_NOFILE, 128),
            (resource.RLIMIT_CORE, 0),
        ):
            hard = resource.getrlimit(limit)[1]
            allowed = int(most if hard == resource.RLIM_INFINITY else min(most, hard))
            resource.setrlimit(limit, (allowed, allowed))
        _succeeds(self.seccomp.seccomp_load(self.filter))


def _succeeds(status: int) -> None:
    if status < 0:
        raise OSError(f"seccomp failed ({os.strerror(-status)})")


def _library_paths() -> list[Path]:
    paths = [sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib"), *SYSTEM_PATHS]
    paths += [*site.getsitepackages(), site.getusersitepackages(), f"{sys.base_prefix}/lib"]
    paths += [package.__path__[0] for package in (qpole, numpy, gymnasium)]
    found = {Path(path).resolve() for path in paths if os.path.exists(path)}
    return [path for path in found if not found.intersection(path.parents)]
