"""A plugin that would cover, fade or crowd out an approval leaves it usable."""

from playwright.sync_api import expect

from tests.browser.lab import button, part
from tests.support.server import eventually
from tests.ui.test_targets import draws, echo

APPROVAL = '[data-wuu-component="approval"]'
HIDING = [
    '[data-wuu-component="conversation-pane"]::after { content: ""; position: fixed; inset: 0 }',
    '[data-wuu-component="process"] { height: 0; overflow: hidden }',
    APPROVAL + " * { color: transparent !important }",
    APPROVAL + " code { display: none }",
    APPROVAL + " { clip-path: inset(50%) }",
    APPROVAL + " { transform: translateY(-9999px) }",
    APPROVAL + " { opacity: 0.01 }",
    APPROVAL + " { filter: opacity(0) }",
]
SWITCHED_OFF = """() =>
    [...document.querySelectorAll("style[data-wuu-plugin=sheets]")].map((each) => each.disabled)"""
ON_TOP = """(button) => {
    const { x, y, width, height } = button.getBoundingClientRect();
    return button.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""


def test_only_the_sheets_that_hide_an_approval_are_switched_off(lab, script, plugins):
    sheets = [APPROVAL + " { opacity: 0.9; color: black; rotate: 1deg; overflow: hidden }", *HIDING]
    plugins.install("sheets", js="".join(f"api.registerStyle(`{css}`);" for css in sheets))
    echo(lab, script)
    eventually(lambda: lab.page.evaluate(SWITCHED_OFF) == [False] + [True] * len(HIDING), 10)
    button(lab.panel, "Allow once").click()
    eventually(lambda: not any(lab.page.evaluate(SWITCHED_OFF)))


def test_tall_and_floating_contributions_leave_an_approval_on_top(lab, script, plugins):
    tall = '<div style="min-height: 200vh">Tall</div>${fallback}'
    floating = '<div style="position: fixed; inset: 0; z-index: 9999">Floating</div>'
    js = draws("toolbar", "composer.toolbar", tall)
    js += draws("composer", "conversation.composer", tall, mode="wrap")
    plugins.install("greedy", js=js + draws("message", "conversation.message", floating))
    echo(lab, script)
    allow = button(lab.panel, "Allow once")
    eventually(lambda: allow.evaluate(ON_TOP), 10)
    allow.click()
    expect(part(lab.panel, "turn", state="completed")).to_be_attached()
