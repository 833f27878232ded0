"""The model-written interview, read aloud by two synthetic voices. They are too easy to show more than the plumbing."""

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

VOICES = ("en/en_US/john/medium/en_US-john-medium.onnx", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")
RATE = 22_050


def _voice(name):
    hf_hub_download("rhasspy/piper-voices", f"{name}.json", token=False)
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", name, token=False))


def read_aloud(texts):
    """Returns the sound, and when each turn begins."""
    voices = [_voice(name) for name in VOICES]
    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0, length_scale=1.1)
    parts = []
    starts = []
    for index, text in enumerate(texts):
        parts.append(np.zeros(RATE // 2, np.float32))
        starts.append(sum(map(len, parts)) / RATE)
        for sentence in voices[index % 2].synthesize(text, steady):
            parts += [sentence.audio_float_array * 0.7, np.zeros(RATE // 5, np.float32)]
    return np.concatenate(parts).astype(np.float32), starts


def write(path, sound, codec="pcm_s16le", rate=RATE, layout="mono", with_picture=False):
    with av.open(str(path), "w") as container:
        picture = container.add_stream("mpeg4", rate=1, width=32, height=32) if with_picture else None
        if len(sound):
            stream = container.add_stream(codec, rate=rate, layout=layout)
            frame = av.AudioFrame.from_ndarray(sound[None], "flt", "mono")
            frame.sample_rate = RATE
            frame.pts = 0
            container.mux([*stream.encode(frame), *stream.encode(None)])
        if picture:
            blank = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
            container.mux([*picture.encode(blank), *picture.encode(None)])
    return path
