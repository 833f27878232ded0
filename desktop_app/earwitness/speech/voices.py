"""Who speaks when."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnxruntime

from earwitness.domain.speech.hearing import Span, joined
from earwitness.speech.sound import RATE, Samples


class Track:
    def __init__(self, blocks: Iterable[Samples], model: Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
        sound = np.concatenate(list(blocks))
        self.seconds = len(sound) / RATE
        speech, overlap = [], []
        for at in range(0, len(sound), 10 * RATE):
            window = np.zeros(10 * RATE, np.float32)
            part = sound[at : at + 10 * RATE]
            window[: len(part)] = part
            classes = session.run(None, {"input_values": window[None, None]})[0][0].argmax(1)
            step = 10 / len(classes)
            for frame, each in enumerate(classes):
                span = Span(round(at / RATE + frame * step, 2), round(at / RATE + (frame + 1) * step, 2))
                if each:
                    speech.append(span)
                if each > 3:
                    overlap.append(span)
        self.speech = joined(speech, 0.05)
        self.overlap = joined(overlap, 0.05)
