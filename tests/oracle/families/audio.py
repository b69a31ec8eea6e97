"""WAV files and the features of speech models."""
import io
import wave

import numpy as np

from drawing import generator


@generator("DecodeWav")
def decode_wav(g, op):
    g.may_be_refused()
    file, channels, width = io.BytesIO(), g.integer(1, 3), 1 if g.flag(0.05) else 2
    with wave.open(file, "wb") as sound:
        sound.setparams((channels, width, g.choice([8000, 44100]), 0, "NONE", ""))
        sound.writeframes(g.rng.bytes(channels * width * g.size()))
    data = file.getvalue()[:-3 if g.flag(0.05) else None]
    return g.op(op, contents=np.array(data, object), desired_channels=g.choice([-1, 1, 4]),
                desired_samples=g.choice([-1, 2, 7]))


@generator("EncodeWav")
def encode_wav(g, op):
    return g.op(op, audio=g.values([g.size(), g.integer(1, 3)], "float32", -1.2, 1.2), sample_rate=np.int32(16000))


@generator("AudioSpectrogram")
def spectrogram(g, op):
    size = g.integer(2, 6) if g.small else g.choice([2, 3, 16, 100, 480])
    audio = g.values([size + g.integer(-1, 3 * size), g.integer(1, 2)], "float32", -1, 1)
    return g.op(op, input=audio, window_size=size, stride=g.integer(1 + size // 8, size + 1),
                magnitude_squared=g.flag())


@generator("Mfcc")
def mfcc(g, op):
    bins, bands = (17, 4) if g.small else (g.choice([33, 257]), g.choice([5, 40]))
    return g.op(op, spectrogram=g.values([g.integer(1, 2), g.integer(1, 3), bins], "float32", 0, 10),
                sample_rate=np.int32(g.choice([8000, 16000])), upper_frequency_limit=g.choice([3000.0, 4000.0]),
                lower_frequency_limit=g.choice([0.0, 20.0, 300.0]), filterbank_channel_count=bands,
                dct_coefficient_count=g.integer(1, bands))
