"""Reads text on stdin and writes WAV on stdout. Arguments: model, voice file, language."""

import sys
import tempfile
import wave

import numpy as np
from kokoro_onnx import Kokoro


def main(model: str, voice: str, language: str) -> None:
    style = np.fromfile(voice, dtype="<f4").reshape(-1, 1, 256)
    # The library insists on a file of voices in NumPy's format; the hub's are bare floats.
    with tempfile.NamedTemporaryFile(suffix=".npy") as voices:
        np.save(voices.name, style)
        kokoro = Kokoro(model, voices.name)
    samples, rate = kokoro.create(sys.stdin.read(), style, lang=language)
    with wave.open(sys.stdout.buffer, "wb") as wav:
        wav.setparams((1, 2, rate, len(samples), "NONE", ""))
        wav.writeframes((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())


main(*sys.argv[1:])
