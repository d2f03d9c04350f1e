"""Real Jupyter kernels, forked where that is possible, since starting one takes a second."""

import multiprocessing
import os
import signal
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from jupyter_client import BlockingKernelClient
from jupyter_client.connect import write_connection_file
from nbformat.v4 import output_from_msg

CAN_INTERRUPT = os.name == "posix"
_PROCESSES = multiprocessing.get_context("forkserver" if CAN_INTERRUPT else "spawn")
if CAN_INTERRUPT:
    libraries = ["ipykernel.kernelapp", "ipykernel.debugger", "matplotlib.backends.backend_agg"]
    _PROCESSES.set_forkserver_preload([*libraries, "qpole.exercises", "qpole.pictures", __name__])


def _serve(connection, folder):
    from ipykernel.kernelapp import IPKernelApp

    os.chdir(folder)
    options = ["--HistoryManager.enabled=False", "--log-level=CRITICAL"]
    IPKernelApp.launch_instance(["-f", connection, *options])


@contextmanager
def kernel_in(folder):
    """A function that runs a cell in a fresh kernel, and returns its outputs and its count."""
    with tempfile.TemporaryDirectory() as private:
        sockets = {"transport": "ipc", "ip": f"{private}/k"} if CAN_INTERRUPT else {}
        connection, _ = write_connection_file(str(Path(private, "k.json")), key=b"k", **sockets)
        process = _PROCESSES.Process(target=_serve, args=(connection, str(folder)))
        process.start()
        client = BlockingKernelClient(connection_file=connection)
        client.load_connection_file()

        def run(source, stop_at=None):
            """Presses the stop button when the cell has printed `stop_at`."""
            outputs = []

            def keep(message):
                if message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
                    outputs.append(output_from_msg(message))
                    if stop_at and stop_at in outputs[-1].get("text", ""):
                        os.kill(process.pid, signal.SIGINT)

            options = {"allow_stdin": False, "stop_on_error": False, "timeout": 300}
            reply = client.execute_interactive(source, output_hook=keep, **options)
            return outputs, reply["content"]["execution_count"]

        try:
            client.start_channels(hb=False)
            # Output is lost until the kernel has seen us subscribe, so ask until some arrives.
            while (
                client.kernel_info(reply=True, timeout=120) and not client.iopub_channel.msg_ready()
            ):
                time.sleep(0.01)
            yield run
        finally:
            client.stop_channels()
            process.kill(), process.join()
