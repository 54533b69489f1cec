"""Each kind of download, opened from the disk and compared with the screen."""

from contextlib import contextmanager
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence
from playwright.sync_api import expect

from tests.browser.canvas_driver import Canvas
from tests.browser.harness.scenes import MARKUP

UNDER_THE_TOOLS = 50


@contextmanager
def opened(page, path):
    """In a tab of its own, which must ask for nothing but the file, and raise no dialog."""
    mishaps = []
    with page.context.browser.new_context(viewport=page.viewport_size, offline=True) as context:
        tab = context.new_page()
        tab.on("request", lambda sent: sent.url.startswith("data:") or mishaps.append(sent.url))
        tab.on("dialog", lambda dialog: (mishaps.append("a dialog"), dialog.dismiss()))
        tab.on("pageerror", mishaps.append)
        # A request that the file's own policy blocks shows only here.
        tab.on("console", lambda said: said.type != "error" or mishaps.append(said.text))
        tab.goto(path.as_uri())
        yield tab
    assert mishaps == [path.as_uri()]


def pixels(file):
    return Image.open(BytesIO(file) if isinstance(file, bytes) else file).convert("RGB")


def screen(canvas):
    canvas.page.mouse.move(0, 0)
    canvas.wait_for(settled=True)
    return pixels(canvas.surface.screenshot())


def unlikeness(image, shown):
    """Of the 8-pixel blocks that have ink in either picture, the share that differ."""
    blocks = [
        np.asarray(
            one.resize((shown.width, one.height * shown.width // one.width), Image.Resampling.BOX)
            .crop((8, UNDER_THE_TOOLS, shown.width - 8, shown.height - 4))
            .reduce(8),
            dtype=int,
        )
        for one in (image, shown)
    ]
    inked = sum(np.abs(one - blocks[1][0, 0]).max(axis=2) > 16 for one in blocks) > 0
    return (np.abs(blocks[0] - blocks[1]).max(axis=2) > 24).sum() / inked.sum()


def svg_texts(path):
    return {"".join(one.itertext()) for one in ElementTree.parse(path).iterfind(".//{*}text")}


@pytest.mark.parametrize(
    ("scene", "theme", "words"),
    [
        ("karate", "light", {"Mr. Hi", "Officer", "predicted link", "33"}),
        ("molecule", "dark", {"Score", "Cl"}),
    ],
)
def test_pictures_match_the_screen(page, show, choose, tmp_path, scene, theme, words):
    page.emulate_media(color_scheme=theme)
    canvas = show(scene)
    plain = screen(canvas)
    choose("restyled")
    canvas.wait_for(caption="restyled", theme=theme)
    shown = screen(canvas)
    assert unlikeness(plain, shown) > 0.15
    picture = pixels(canvas.download("PNG", tmp_path))
    assert picture.width / shown.width == pytest.approx(3, abs=0.01)
    assert unlikeness(picture, shown) < 0.05
    drawing = canvas.download("SVG", tmp_path)
    assert svg_texts(drawing) >= {"restyled", *words}
    with opened(page, drawing) as tab:
        assert unlikeness(pixels(tab.locator("svg").screenshot()), shown) < 0.05


def test_the_interactive_page_has_the_graph_its_colours_and_tooltips(page, show, tmp_path):
    with opened(page, show().download("Interactive graph", tmp_path)) as tab:
        expect(tab.get_by_role("heading")).to_contain_text("Karate club")
        assert tab.get_by_alt_text("Legend").evaluate("image => image.naturalWidth") > 100
        assert tab.evaluate("Object.values(network.body.data).map((set) => set.length)") == [34, 78]
        point = tab.evaluate("network.canvasToDOM(network.getPosition(33))")
        graph = tab.locator("main")
        colour = pixels(graph.screenshot()).getpixel((point["x"], point["y"] - 11))
        assert colour == (0xEB, 0x9A, 0x1A)
        graph.hover(position=point)
        expect(tab.locator(".vis-tooltip")).to_contain_text("club: Officer")


def test_an_animation_downloads_as_a_gif_and_as_a_player(page, show, choose, tmp_path):
    canvas = show()
    choose("field")
    canvas.wait_for(steps=3)
    canvas.press("]", "]", "End")
    last = screen(canvas)
    canvas.press("Home")
    first = screen(canvas)
    gif = Image.open(canvas.download("GIF", tmp_path))
    frames = [(one.convert("RGB"), one.info["duration"]) for one in ImageSequence.Iterator(gif)]
    assert sum(duration for _, duration in frames) == 3 * 1000 / 4 + 1500
    assert unlikeness(frames[-1][0], last) < 0.05 < unlikeness(frames[-1][0], first)
    assert min(unlikeness(frame, first) for frame, _ in frames[:6]) < 0.05
    with opened(page, canvas.download("with player", tmp_path)) as tab:
        player = Canvas(tab)
        player.press("]", "]")
        player.wait_for(nodes=34, edges=78, step=2, playing=False)
        player.button("Previous step").click()
        expect(player.root.locator(".step-caption")).to_have_text("1 hops")
        expect(player.root.locator(".legend")).to_contain_text("Officer")


def test_a_download_can_be_cancelled_and_a_failed_one_says_so(page, show, choose):
    canvas, held, saved = show(), [], []
    choose("merge")
    canvas.wait_for(steps=2)
    page.once("download", saved.append)
    page.route("**/hopscope-export/gif*", lambda route: held.append(route))
    canvas.press("s", "ArrowUp", "ArrowUp", "Enter")
    canvas.wait_for(lambda _: held)
    with page.expect_event("requestfailed"):
        canvas.button("Cancel").click()
    expect(canvas.root.get_by_role("progressbar")).to_be_hidden()
    page.unroute("**/hopscope-export/gif*")
    page.route("**/hopscope-export/network", lambda route: route.fulfill(status=304), times=1)
    canvas.press("s", "ArrowDown", "ArrowDown", "Enter")
    expect(canvas.root.get_by_role("alert")).to_contain_text("No file was made")
    assert not saved


def test_markup_in_ids_classes_and_titles_stays_text(page, show, choose, tmp_path):
    canvas = show("hostile")
    choose("merge")
    canvas.wait_for(steps=2, playing=False)
    canvas.press("Home")
    drawing = canvas.download("SVG", tmp_path)
    assert drawing.stem.replace("-", "").isalnum()
    assert svg_texts(drawing) >= set(MARKUP[:4])
    with opened(page, drawing) as tab:
        expect(tab.locator("script, img, a")).to_have_count(0)
    with opened(page, canvas.download("Interactive graph", tmp_path)) as tab:
        assert tab.evaluate("network.body.data.nodes.map((node) => node.label)") == MARKUP
        expect(tab.get_by_role("heading")).to_contain_text("".join(MARKUP[:4]))
        point = tab.evaluate("network.canvasToDOM(network.getPosition(2))")
        tab.locator("main").hover(position=point)
        expect(tab.locator(".vis-tooltip")).to_contain_text(MARKUP[2])
        expect(tab.locator("a, img:not([alt=Legend])")).to_have_count(0)
    with opened(page, canvas.download("with player", tmp_path)) as tab:
        player = Canvas(tab)
        player.press("Home")
        expect(player.hover_node(MARKUP[1]).locator(".title")).to_have_text(MARKUP[1])
        assert "".join(MARKUP[:4]) in tab.title()
        expect(tab.locator("a, img")).to_have_count(0)
