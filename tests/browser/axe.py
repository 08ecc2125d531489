"""Accessibility, as axe-core judges it."""

from pathlib import Path

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"

# axe passes over the contrast of text that it takes to be clipped, and JupyterLab's body has no
# height. It also gives up on text near a gradient or an ornament.
MEASURABLE = """
    html, body { height: 100% }
    .wuu, .wuu * { background-image: none !important; text-shadow: none !important }
    .wuu *::after { content: none !important }
"""


def serious_findings(page, scope=".wuu"):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    style = page.add_style_tag(content=MEASURABLE)
    page.wait_for_function("!document.getAnimations().some((each) => each.transitionProperty)")
    report = page.evaluate("(scope) => axe.run(scope)", scope)
    style.evaluate("(node) => node.remove()")

    def contrasts(outcome):
        return sum(len(each["nodes"]) for each in report[outcome] if each["id"] == "color-contrast")

    assert contrasts("passes") > 4 * contrasts("incomplete"), "axe could not measure the contrast."
    return [
        (each["id"], node["html"], node["failureSummary"])
        for each in report["violations"]
        for node in each["nodes"]
        if each["impact"] in ("serious", "critical")
    ]
