"""Films of CartPole, drawn by Gymnasium and encoded by PyAV. Neither needs a display."""

import base64
import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from qpole.display import show_rich
from qpole.errors import Refusal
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
    video = base64.b64encode(encoded(frames, ".mp4")).decode()
    tag = (
        f'<video controls autoplay loop muted playsinline width="480" aria-label="Film of {said}" '
        f'src="data:video/mp4;base64,{video}"></video>'
    )
    show_rich({"text/html": tag, "text/plain": f"Film of {said}"})
    # Code hosts do not play a notebook's videos.
    figure, strip = canvas(1, 5, (8.5, 1.1))
    for axes, step in zip(strip, np.linspace(0, len(frames) - 1, len(strip)).astype(int)):
        axes.imshow(frames[step][:200])
        axes.set_title(f"step {step}", size=10)
        axes.set_axis_off()
    show(figure, f"Five stills from {said}.")
    if save_as:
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
        raise Refusal(f"A film is saved as {' or '.join(FORMATS)}, not as {path.name!r}.")


def save(frames: list[np.ndarray], path: Path) -> None:
    path.write_bytes(encoded(frames, path.suffix.lower()))


def encoded(frames: list[np.ndarray], suffix: str) -> bytes:
    file = io.BytesIO()
    frames = frames + frames[-1:] * (FRAMES_PER_SECOND // 2)  # linger on how it ended
    if suffix == ".gif":
        from PIL import Image

        palette = Image.fromarray(frames[0]).quantize(32)
        first, *rest = (
            Image.fromarray(f).quantize(palette=palette, dither=Image.Dither.NONE) for f in frames
        )
        first.save(
            file,
            "gif",
            save_all=True,
            append_images=rest,
            duration=1000 / FRAMES_PER_SECOND,
            loop=0,
        )
        return file.getvalue()

    import av

    with av.open(file, "w", format="mp4") as container:
        stream: Any = container.add_stream("h264", FRAMES_PER_SECOND)
        stream.height, stream.width, stream.pix_fmt = *frames[0].shape[:2], "yuv420p"
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())
    return file.getvalue()
