"""Films of CartPole, drawn by Gymnasium and encoded by FFmpeg. Neither needs a display."""

import base64
import io
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from qpole.display import in_notebook, show_rich
from qpole.errors import UserError
from qpole.machine import IN_WORKER
from qpole.pictures.canvas import canvas, show
from qpole.reference import run_episode

FRAMES_PER_SECOND = 50  # one per step, so the film runs in real time
FORMATS = (".mp4", ".gif")


def film(
    policy: Callable[..., Any], seed: int, max_steps: int = 200, save_as: str | None = None
) -> None:
    """Play one episode with `policy`, and show it as a video and a strip of stills."""
    if save_as:
        require_format(Path(save_as))
    frames = record(policy, seed, max_steps)
    said = f"an episode of {len(frames) - 1} steps"
    forms = {"text/plain": f"Film of {said}"}
    if in_notebook():
        video = base64.b64encode(encoded(frames, ".mp4")).decode()
        forms["text/html"] = (
            '<video controls autoplay loop muted playsinline width="480" '
            f'aria-label="Film of {said}" src="data:video/mp4;base64,{video}"></video>'
        )
    show_rich(forms)
    # Code hosts do not play a notebook's videos.
    figure, strip = canvas(1, 5, (8.5, 1.1))
    for axes, step in zip(strip, np.linspace(0, len(frames) - 1, len(strip)).astype(int)):
        axes.imshow(frames[step][:200])
        axes.set_title(f"step {step}", size=10)
        axes.set_axis_off()
    show(figure, f"Five stills from {said}.")
    # The grader's workers may not start FFmpeg, and their files are thrown away.
    if save_as and IN_WORKER not in os.environ:
        save(frames, Path(save_as))


def record(policy: Callable[..., Any], seed: int, max_steps: int) -> list[np.ndarray]:
    for name in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):
        os.environ.setdefault(name, "dummy")
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    with gym.make("CartPole-v1", max_episode_steps=max_steps, render_mode="rgb_array_list") as env:
        run_episode(env, lambda observation: int(policy(observation)), seed)
        frames: Any = env.render()
    # Above is empty sky. The empty ground stays, so that a player's controls hide nothing.
    return [np.ascontiguousarray(frame[140:]) for frame in frames]


def require_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise UserError(f"A film is saved as {' or '.join(FORMATS)}, not as {path.name!r}.")


def save(frames: list[np.ndarray], path: Path) -> None:
    path.write_bytes(encoded(frames, path.suffix.lower()))


def encoded(frames: list[np.ndarray], suffix: str) -> bytes:
    frames = frames + frames[-1:] * (FRAMES_PER_SECOND // 2)  # linger on how it ended
    return _gif(frames) if suffix == ".gif" else _mp4(frames)


def _gif(frames: list[np.ndarray]) -> bytes:
    from PIL import Image

    palette = Image.fromarray(frames[0]).quantize(32)
    first, *rest = (
        Image.fromarray(f).quantize(palette=palette, dither=Image.Dither.NONE) for f in frames
    )
    file = io.BytesIO()
    first.save(
        file, "gif", save_all=True, append_images=rest, duration=1000 / FRAMES_PER_SECOND, loop=0
    )
    return file.getvalue()


def _mp4(frames: list[np.ndarray]) -> bytes:
    """H.264, which every browser plays. Raises OSError if FFmpeg cannot do it."""
    from imageio_ffmpeg import get_ffmpeg_exe

    try:
        ffmpeg = get_ffmpeg_exe()
    except RuntimeError:
        raise OSError("FFmpeg, which makes the film, cannot be started here.") from None
    height, width, _ = frames[0].shape
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {FRAMES_PER_SECOND} -i pipe:"
    # Into a file, since FFmpeg goes back to finish the start of an MP4.
    target = "-c:v libx264 -pix_fmt yuv420p -movflags +faststart film.mp4"
    with tempfile.TemporaryDirectory() as folder:
        # The package's own writer does not report a failure, and can leave an empty file.
        run = subprocess.run(
            [ffmpeg, "-loglevel", "error", *source.split(), *target.split()],
            input=b"".join(frame.tobytes() for frame in frames),
            capture_output=True,
            cwd=folder,
        )
        if run.returncode:
            raise OSError(f"FFmpeg could not make the film: {run.stderr.decode(errors='replace')}")
        return Path(folder, "film.mp4").read_bytes()
