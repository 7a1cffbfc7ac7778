"""Supplies the shipped model to C++ programs, in the format that model_stream.h reads.

usage: native_driver.py export                    write the model to standard output
       native_driver.py compare ISA COMMAND...    compare ocrfast_read_image with `recognize`
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import load_file

import ocrfast
from ocrfast import detector

IMAGE_DIRECTORY = Path(__file__).resolve().parents[2] / "docs/images"
# Confidences use exp and log, whose last bits differ between math libraries, and are printed with
# six digits. Texts and boxes must be identical.
CONFIDENCE_TOLERANCE = 1e-4


def load_model():
    """Returns the print model without its header's optional settings, which are not exported."""
    model = ocrfast.Model.load()
    header = {key: model.base_header[key] for key in ("layers", "alphabet")}
    return ocrfast.Model(header, model.base_arrays)


def encode_array(values, dtype):
    data = np.asarray(values, dtype).tobytes()
    return len(data).to_bytes(8, "little") + data


def encode_text(text):
    return encode_array(list(map(ord, text)), "u4")


def encode_layers(layers, arrays):
    shapes = [
        (layer.outputs, *layer.kernel, *layer.stride, *layer.padding, layer.dilation)
        for layer in layers
    ]
    parts = [encode_array(shapes, "i4")]
    for index, layer in enumerate(layers):
        parts += [
            encode_array(arrays[f"{index}.weights"], "i1"),
            encode_array(arrays[f"{index}.bias"], "i4"),
            encode_array(arrays[f"{index}.scale"], "f4"),
            encode_array(arrays[f"{index}.shortcut_scale"] if layer.residual else [], "f4"),
        ]
    return b"".join(parts)


def encode_model(model):
    arrays, lexicon = model.base_arrays, ocrfast.Lexicon.load("english").native
    parts = [
        encode_layers(detector.LAYERS, load_file(detector.DETECTOR_PATH)),
        encode_layers(model.layers, arrays),
        encode_array(arrays["prototypes"], "i1"),
        encode_text(model.alphabet),
        encode_text(lexicon.get_text()),
        encode_array(lexicon.get_bucket_sizes(), "u4"),
        encode_array(lexicon.get_counts(), "f8"),
    ]
    return b"".join(parts)


def compare_results(expected_isa, command):
    model = load_model()
    sample, screen = (
        Image.open(IMAGE_DIRECTORY / name).convert("RGB") for name in ("sample.png", "screen.png")
    )
    skewed = sample.rotate(93, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    oblique = screen.rotate(30, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    images = [np.asarray(image) for image in (sample, screen, skewed, oblique)]
    stream = encode_model(model) + encode_array([image.shape[1] for image in images], "i4")
    stream += b"".join(encode_array(image, "u1") for image in images)

    output = subprocess.run(command, input=stream, stdout=subprocess.PIPE, check=True).stdout
    isa, *lines = output.decode().splitlines()
    expected = [word for image in images for word in ocrfast.recognize(image, model=model).words]
    assert isa == expected_isa, f"the driver used the ISA {isa}, expected {expected_isa}"
    assert len(lines) == len(expected) > 0, f"{len(lines)} words, expected {len(expected)}"
    for line, word in zip(lines, expected, strict=True):
        confidence, *integers = line.split()
        assert list(map(int, integers)) == [*word.box, *map(ord, word.text)], (line, word)
        assert abs(float(confidence) - word.confidence) < CONFIDENCE_TOLERANCE, (line, word)
    print(f"{len(lines)} words are identical on {isa} and {ocrfast.isa()}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["export"]:
            sys.stdout.buffer.write(encode_model(load_model()))
        case ["compare", expected_isa, *command] if command:
            compare_results(expected_isa, command)
        case _:
            sys.exit(__doc__)
