import base64
import io
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image

import rasterloom
from rasterloom import kernel as rk
from rasterloom.kernel import Fixed, kernel, probe, u8

IMAGE = np.arange(60, dtype=np.uint8).reshape(6, 10)
HOSTILE = "<script>alert(1)</script>"


def shown(value, capsys):
    """IPython prints what goes wrong in a formatter, and carries on."""
    bundle, _ = DisplayFormatter().format(value)
    assert capsys.readouterr() == ("", "")
    return bundle


def parsed(html):
    """Its tags, and its text."""
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(html)
    return tags, " ".join(texts)


@pytest.mark.parametrize(
    ("made", "said"),
    [
        (lambda a: a, "UInt(8), range 0 to 255, full size"),
        (lambda a: a * rk.fixed(-0.75, 2), "Fixed(11, 2), range -191.25 to 0, full size"),
        (
            lambda a: rk.window(2 * rk.downsample(a), 3) + 0 * rk.axis("d", 4),
            "UInt(9), range 0 to 510, shape (3, 3), axes d=4, 1/2 size",
        ),
        (
            lambda a: rk.window(a, 3, border="valid").max() > 4,
            "UInt(1), range 0 to 1, valid: less 2 of the rows and 2 of the columns",
        ),
        (lambda a: rk.upsample(a), "UInt(8), range 0 to 255, 2x size"),
        (lambda a: rk.frame_sum(a), "UInt(14), range 0 to 15300, a result of the frame"),
        (
            lambda a: rk.fixed([0.5, 1], 1),
            "Fixed(2, 1, signed=False), value [0.5, 1], shape (2,), the same at every pixel",
        ),
        (
            lambda a: rk.record(p=a, q=-a),
            "record(p=UInt(8), q=Int(9)), range -255 to 255, shape (2,), full size",
        ),
        (lambda a: a * 2**20000, "UInt(20008), range 0 to 1.01497059429e+6023, full size"),
        (lambda a: rk.stack([a])[:0], "UInt(1), value [], shape (0,), full size"),
    ],
)
def test_a_value_says_its_type_range_shape_axes_and_size(made, said, capsys):
    def own(a: u8):
        value = made(a)
        assert f"{value}" == f"<Pixels {said}>"
        bundle = shown(value, capsys)
        assert bundle["text/plain"] == repr(value)
        assert (
            said.partition(", range")[0].partition(", value")[0] in parsed(bundle["text/html"])[1]
        )
        return a

    kernel(own)(IMAGE)


def test_a_type_prints_as_it_is_written_and_shows_its_bits(capsys):
    for kind in (u8, u8[3], Fixed(12, 4)[2, 2], Fixed(9, 3, signed=False), rk.Int(5)):
        assert eval(repr(kind), vars(rk)) == kind
    html = shown(Fixed(12, 4), capsys)["text/html"]
    assert html.count("<rect") == 12
    assert "-128 to 127.9375" in html


def test_a_kernel_shows_its_signature_and_its_source_as_text(capsys):
    @kernel
    def scale(image: u8, gain: Fixed(8, 4) = 1.5, word=HOSTILE) -> u8:
        """<script>alert(2)</script>"""
        raise AssertionError("<script>alert(3)</script> is not run")

    bundle = shown(scale, capsys)
    assert re.fullmatch(
        rf"<kernel scale\(image: UInt\(8\), gain: Fixed\(8, 4\) = 1.5, word = '.*'\) "
        rf"-> UInt\(8\) at {re.escape(__file__)}:\d+>",
        bundle["text/plain"],
    )
    tags, text = parsed(bundle["text/html"])
    assert "svg" in tags
    assert "script" not in tags
    assert all(f"<script>alert({n})</script>" in text for n in (1, 2, 3))


def test_a_run_shows_each_image_and_probe_as_a_picture(capsys):
    def own(image: u8, word=HOSTILE):
        probe(rk.largest(image, 2), "brightest")
        return {"negative": 255 - probe(image, "seen"), "total": rk.frame_sum(image)}

    ran = rasterloom.run(own, IMAGE, backend="model")
    bundle = shown(ran, capsys)
    assert bundle["text/plain"] == str(ran)
    assert re.search(r"total +1,770", str(ran))
    assert "'negative': <uint8 array of shape (6, 10)>" in repr(ran)
    assert "script" not in parsed(bundle["text/html"])[0]
    encoded = re.findall(r'base64,([^"]+)', bundle["text/html"])
    negative, seen = (np.array(Image.open(io.BytesIO(base64.b64decode(e)))) for e in encoded)
    assert (seen == np.rint(IMAGE / 59 * 255)).all()
    assert (negative == 255 - seen).all()
    assert bundle["image/png"] in (encoded[0], base64.b64decode(encoded[0]))


def test_other_results_print_as_their_commands_do(cli, capfd):
    for result, words in [
        (rasterloom.list_cores(), ["list"]),
        (rasterloom.estimate("sad", window="2x2"), ["estimate", "sad", "--window", "2x2"]),
    ]:
        assert cli(*words).out == f"{result}\n"
        assert "table" in parsed(shown(result, capfd)["text/html"])[0]
