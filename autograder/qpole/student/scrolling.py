"""Taking the page back to the cell at which Run All stopped.

JupyterLab jumps to the end of the notebook as soon as Run All begins, and stays there.
"""

import uuid

from qpole.display import show_rich

_SCRIPT = """
const pause = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds));
const place = cell => Number(cell?.dataset.windowedListIndex);
const isDrawn = outputs => outputs.offsetHeight > 0;

async function goBack() {
  await null;  // the script's element joins the cell's outputs just after it has been made
  const outputs = element.closest(".jp-OutputArea");
  await pause(300);
  const notebook = document.querySelector(".jp-NotebookPanel:not(.lm-mod-hidden) .jp-Notebook");
  if (!outputs || notebook.classList.contains("jp-mod-editMode")) return;
  const page = notebook.querySelector(".jp-WindowedPanel-outer");
  const active = notebook.querySelector(".jp-Cell.jp-mod-active");
  // After Shift+Enter the next cell is active, and the error is in view already.
  if (place(active) <= place(outputs.closest(".jp-Cell")) + 1) return;
  await pageDownTo(outputs, page);
  if (!page.contains(outputs) || !isDrawn(outputs)) return;
  outputs.closest(".jp-Cell").focus({preventScroll: true});
  await keepInView(outputs, page);
}

// JupyterLab may not draw a cell until it has come into view.
async function pageDownTo(outputs, page) {
  const before = page.scrollTop;
  for (let top = 0; !isDrawn(outputs); top += page.clientHeight || Infinity) {
    if (top > page.scrollHeight) return void (page.scrollTop = before);
    page.scrollTop = top;
    for (const _ of [1, 2, 3, 4]) await new Promise(requestAnimationFrame);
  }
}

// On a slow computer, the jump to the end can come seconds later. The student's own moves win.
async function keepInView(outputs, page) {
  const cell = outputs.closest(".jp-Cell"), moved = new AbortController();
  for (const move of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(move, () => moved.abort(), {capture: true, signal: moved.signal});
  }
  for (let turn = 0; turn < 50 && !moved.signal.aborted; turn++) {
    if (!outputs.textContent || (turn && !cell.classList.contains("jp-mod-active"))) break;
    await pageDownTo(outputs, page);
    if (!isDrawn(outputs)) break;
    outputs.scrollIntoView({block: "center"});
    await pause(200);
  }
  moved.abort();
}

goBack().catch(() => {});  // other front ends have none of these parts
"""


def scroll_back() -> None:
    """Bring the running cell into view, if the student's place is further down the page."""
    name, blank = uuid.uuid4().hex, {"text/plain": ""}
    show_rich({"application/javascript": _SCRIPT} | blank, display_id=name)
    show_rich(blank, display_id=name, update=True)  # so that the script is never saved
