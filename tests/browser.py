"""JupyterLab in a real browser."""

import contextlib
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time

from playwright.sync_api import sync_playwright

from tests.kit import quick_environment

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextlib.contextmanager
def lab(folder, home, command=("-m", "qpole", "lab", "."), python=sys.executable):
    """Yield a page, and a function that turns a path into an address on the server."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = secrets.token_hex()
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        *(f"--IdentityProvider.token={token}", "--LabApp.expose_app_in_browser=True"),
        *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    env = quick_environment()
    env |= {f"JUPYTER_{name}_DIR": str(home / name) for name in ("CONFIG", "DATA")}
    with open(home / "server.log", "w") as log:
        server = subprocess.Popen([python, *command, *options], cwd=folder, env=env, stderr=log)
    try:
        while True:
            assert server.poll() is None, (home / "server.log").read_text()
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.2)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
            page = browser.new_page(viewport={"width": 1200, "height": 900})
            page.set_default_timeout(90_000)
            page.route(
                re.compile(r"^https://"), lambda route: route.abort()
            )  # formgrader's MathJax
            yield page, lambda path: f"http://127.0.0.1:{port}{path}?token={token}"
    finally:
        server.terminate()
        server.wait()


def wait_for_kernel(page):
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )


def command(page, name, **arguments):
    """Run a JupyterLab command to its end. One that runs cells may fail with them."""
    page.evaluate(
        "async ([name, args]) => { await jupyterapp.commands.execute(name, args).catch(() => {}) }",
        [name, arguments],
    )


def find_cell(page, cell_id):
    """A cell's element. This neither selects it nor scrolls."""
    page.evaluate(
        """id => {
            const cells = jupyterapp.shell.currentWidget.content.widgets;
            cells.find(cell => cell.model.id == id).node.dataset.cell = id;
        }""",
        cell_id,
    )
    return page.locator(f'[data-cell="{cell_id}"]')


def select_cell(page, cell_id, source=None):
    """Select a cell, and type `source` over it if given. Return the cell's element."""
    page.evaluate(
        """async id => {
            const notebook = jupyterapp.shell.currentWidget.content;
            notebook.activeCellIndex = notebook.widgets.findIndex(cell => cell.model.id == id);
            await notebook.scrollToItem(notebook.activeCellIndex, 'start');
        }""",
        cell_id,
    )
    cell = find_cell(page, cell_id)
    if source:
        cell.locator(".cm-content").fill(source)
    return cell


def run_cell(page, cell_id, source=None):
    """As `select_cell`, and run the cell to its end."""
    cell = select_cell(page, cell_id, source)
    command(page, "notebook:run-cell")
    return cell


def restart_kernel(page):
    page.evaluate(
        "async () => { await jupyterapp.shell.currentWidget.sessionContext.restartKernel() }"
    )
    wait_for_kernel(page)
