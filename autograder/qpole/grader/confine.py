"""Confining the current process for good, on Linux, with no privileges and no exec.

Landlock decides which files it may open. Seccomp allows only the system calls that computing
needs, which leaves out the network, new processes, signals, and the changes to files that Landlock
does not cover (modes, owners, times). Resource limits cap its memory and file sizes.
"""

import errno
import os
import resource
import site
import socket
import sys
import sysconfig
import termios
from pathlib import Path
from typing import Any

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
# From sched.h, socket.h and fcntl.h.
_CLONE_THREAD, _SOCKET_TYPE = 0x10000, 0xF
_HARMLESS_FCNTL = (0, 1, 2, 3, 4, 1030)  # duplicating a descriptor, and its flags


class Confinement:
    """Prepared once, before forking; applied in each child."""

    def __init__(self) -> None:
        self.problem, self.readable = "", _library_paths()
        try:
            import py_landlock

            self.landlock, access = py_landlock, py_landlock.AccessFs
            py_landlock.get_abi_version()
            self.rules = py_landlock.Landlock(strict=False)
            for path in self.readable:
                listing = access.READ_DIR if path.is_dir() else access(0)
                self.rules.add_path_rule(path, access=access.READ_FILE | listing)
            self.rules.add_path_rule(os.devnull, access=access.READ_FILE | access.WRITE_FILE)
            self.filter = _system_call_filter()
        except Exception as error:
            self.problem = f"Landlock and libseccomp are needed ({error})"

    def apply(self, order: Order) -> None:
        """Leave one folder to write in. Raises OSError if anything cannot be done."""
        if self.problem:
            raise OSError(self.problem)
        for path in self.readable:
            if f"{order.private}/".startswith(f"{path}/"):
                raise OSError(f"the course lies inside {path}, which students' code has to read")
        # What was loaded for other students does not count against this one.
        with open("/proc/self/statm", "rb") as sizes:
            loaded = int(sizes.read().split()[0]) * resource.getpagesize()
        try:
            self.rules.allow_read_write(order.folder).apply()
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
        self.filter.load()


def _system_call_filter() -> Any:
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, Arch, Arg, SyscallFilter, resolve_syscall

    rules = SyscallFilter(ERRNO(errno.EPERM))

    def rule(call: str, *tests: Arg, action: int = ALLOW) -> None:
        number = resolve_syscall(Arch.NATIVE, call)
        if number >= 0:  # not every processor has every call
            rules.add_rule(action, number, *tests)

    for call in ALLOWED:
        rule(call)
    rule("clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rule("clone3", action=ERRNO(errno.ENOSYS))  # libc then uses clone, whose flags we see
    # An event loop, for `await`, talks to itself through a pair that can reach nothing else.
    rule("socketpair", Arg(1, MASKED_EQ, _SOCKET_TYPE, socket.SOCK_STREAM))
    rule("ioctl", Arg(1, EQ, termios.FIONBIO))
    rule("ioctl", Arg(1, NE, termios.FIONBIO), action=ERRNO(errno.ENOTTY))
    rule("prlimit64", Arg(2, EQ, 0))  # reading limits only
    for command in _HARMLESS_FCNTL:
        rule("fcntl", Arg(1, EQ, command))
    # Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
    for call, flags in (("open", 1), ("openat", 2)):
        rule(call, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rule(call, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    return rules


def _library_paths() -> list[Path]:
    paths = [sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib"), *SYSTEM_PATHS]
    paths += [*site.getsitepackages(), site.getusersitepackages(), f"{sys.base_prefix}/lib"]
    paths += [package.__path__[0] for package in (qpole, numpy)]
    found = {Path(path).resolve() for path in paths if os.path.exists(path)}
    return [path for path in found if not found.intersection(path.parents)]
