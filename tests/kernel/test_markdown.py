from html.parser import HTMLParser

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from nbconvert.filters.markdown_mistune import markdown2html_mistune

from wuu_kernel.markdown import inert

RENDERERS = (MarkdownIt("commonmark").enable("table").render, markdown2html_mistune)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name == "href"]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    "markdown",
    [
        "# Title\n\nSome **bold** text, a [link](https://example.com) and `code`.",
        "| a | b |\n|---|---|\n| 1 | 2 |",
        "```python\nif a < b:\n    print('<b>![x](y)')\n```",
        "Use `df[df.a < 3]` where a < b.",
    ],
)
def test_ordinary_markdown_reads_the_same(markdown):
    assert RENDERERS[0](inert(markdown)) == RENDERERS[0](markdown)


def test_math_is_left_for_the_typesetter():
    assert inert("So $a < b$ and $f[x](y)$.").startswith("So $a < b$")


FRAGMENTS = [
    *("<img src=x>", "<script>", "<", "img src=x>", "![a](http://x/y)", "!", "[a]", "(http://x)"),
    *("[a](javascript:x)", "[a]: javascript:x", "(", "javascript:x)", "<javascript:x>"),
    *("`", "``", "```", "~~~", "\\", "$", "$$", "|", "|-|", "> ", "- ", "    ", "\n", "\n\n", "\r"),
]


@seed(1)
@settings(max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join))
def test_no_renderer_finds_html_an_image_or_a_script_link(markdown):
    for render in RENDERERS:
        page = Page(render(inert(markdown)))
        assert not page.tags & {"img", "script"}
        assert not any(link.startswith("javascript") for link in page.links)
