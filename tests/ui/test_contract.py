"""The token contract, and what a manifest may say about appearance."""

import re
import runpy
from pathlib import Path

import pytest

from tests.ui.packages import package, theme
from wuu_kernel.appearance.tokens import contract, palettes
from wuu_kernel.errors import InvalidRequest
from wuu_kernel.packages.contents import opened
from wuu_kernel.records.ui import NativeTarget, SlotTarget

ROOT = Path(__file__).parents[2]
HOST_SHEETS = sorted(
    path for path in (ROOT / "widgets/src").rglob("*.css") if path.parent.name != "generated"
)
LOOKS = re.compile(
    r"(?<![\w-])(color|background(?:-color)?|fill|stroke|font(?:-family|-size)?|(?:box|text)-shadow"
    r"|(?:border|outline)(?:-[a-z]+)*|accent-color|--[\w-]+)\s*:\s*([^;{}]+);"
)
# Words that carry no look of their own. Plots get the system's white paper, `Canvas`.
NEUTRAL = {"none", "inherit", "transparent", "currentcolor", "Canvas", "inset", "auto"}
NEUTRAL |= {"solid", "dashed", "dotted", "collapse", "separate", "in", "srgb"}


def manifest(folder, **parts):
    with opened(package(folder, "skin", **parts)) as contents:
        return contents.manifest()


def looks_of_its_own(css):
    for name, value in LOOKS.findall(re.sub(r"/\*.*?\*/", "", css, flags=re.S)):
        bare = re.sub(r"--(?!jp-)[\w-]+|[\w-]+\(", lambda m: "rgb" * ("rgb" in m[0]), value)
        words = set(re.findall(r"#\w+|(?<![\w.])[A-Za-z][\w-]*", bare)) - NEUTRAL
        sized = re.search(r"radius|font|shadow", name) and "var(" not in value
        if words or (sized and re.search(r"[1-9][\d.]*(px|pt|rem)", value)):
            yield f"{name}: {value}"


@pytest.mark.parametrize("sheet", HOST_SHEETS, ids=lambda path: path.name)
def test_host_css_takes_every_colour_font_radius_and_shadow_from_a_token(sheet):
    css = sheet.read_text()
    assert list(looks_of_its_own(css)) == []
    assert set(re.findall(r"var\((--wuu-[\w-]+)", css)) <= {*contract(), "--wuu-scheme"}


@pytest.mark.parametrize(
    "rule",
    [
        "color: #333",
        "border: 1px solid red",
        "background: rgba(0, 0, 0, 0.1)",
        "font-family: Arial",
        "border-radius: 3px",
        "box-shadow: 0 1px 2px currentcolor",
        "color: var(--jp-ui-font-color1)",
        "--tone: tomato",
    ],
)
def test_that_check_notices(rule):
    assert list(looks_of_its_own(f"a {{ {rule}; }}")) == [rule]


def test_the_reference_page_is_current():
    build = runpy.run_path(str(ROOT / "widgets/build/contract.py"))
    written = build["PAGE"].read_text(encoding="utf-8")
    assert written == build["reference_page"](), "Run: python widgets/build/contract.py"


def test_the_manual_names_every_target():
    manual = (ROOT / "docs/ui.md").read_text(encoding="utf-8")
    targets = (*SlotTarget.__args__, *NativeTarget.__args__)
    assert [target for target in targets if f"`{target}`" not in manual] == []


def test_every_default_is_a_value_that_a_theme_could_give(tmp_path):
    defaults = {name: token.default for name, token in contract().items()}
    [loaded] = manifest(tmp_path, themes=[theme() | {"tokens": defaults}]).contributes.themes
    assert palettes(loaded) == {"light": defaults}


def test_a_theme_may_use_aliases_and_give_light_and_dark_values(tmp_path):
    given = theme(color_text={"light": "#111", "dark": "#eee"}, ink="red", paper={"dark": "#000"})
    given["syntax"] = {"--hljs-string": "teal"}
    [loaded] = manifest(tmp_path, themes=[given]).contributes.themes
    both = {"--wuu-syntax-string": "teal"}
    assert palettes(loaded) == {
        "light": {"--wuu-color-text": "#111", **both},
        "dark": {"--wuu-color-text": "#eee", "--wuu-color-canvas": "#000", **both},
    }


@pytest.mark.parametrize(
    ("tokens", "message"),
    [
        ({"colour_text": "red"}, "no token; the nearest is --wuu-color-text"),
        ({"color_text": "red; display: none"}, "may not hold ';'"),
        ({"color_text": {"dark": "red } a {"}}, "may not hold '}'"),
        ({"color_text": "red !important"}, "may not hold '!'"),
        ({"color_text": "red /*"}, r"may not hold '/\*'"),
        ({"border_subtle": "URL(a.png)"}, r"may not use url\(\)"),
        ({"border_subtle": "u\\72l(a.png)"}, "may not hold"),
        ({"border_subtle": "image-set('a.png' 1x)"}, r"may not use image-set\(\)"),
        ({"font_family_ui": "'Open Sans"}, "without its partner"),
        ({"color_text": "rgb(1 2 3"}, "without its partner"),
        ({"color_text": "#12345"}, "must be a colour"),
        ({"space_unit": "4"}, "must be a length"),
        ({"motion_duration_fast": "quick"}, "must be a time"),
        ({"color_text": " "}, "must have 1 to 500 characters"),
    ],
)
def test_a_bad_token_is_refused_with_its_reason(tmp_path, tokens, message):
    with pytest.raises(InvalidRequest, match=f'in the theme "plain", .*{message}'):
        manifest(tmp_path, themes=[theme(**tokens)])


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"themes": [theme(css="gone.css")]}, "names the file gone.css"),
        ({"themes": [theme(css="../out.css")]}, "leaves the package"),
        ({"presenters": [{"id": "a", "target": "approval"}]}, "cannot have the target approval"),
        ({"slots": [{"id": "a", "target": "composer.above", "mode": "wrap"}]}, "only append"),
    ],
)
def test_a_manifest_names_only_files_and_targets_that_exist(tmp_path, parts, message):
    with pytest.raises(InvalidRequest, match=message):
        manifest(tmp_path, **parts)
