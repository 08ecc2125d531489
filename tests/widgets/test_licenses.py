import json

import pytest

from wuu_widgets import STATIC


@pytest.mark.parametrize("folder", [STATIC, STATIC.parents[1] / "labextension/static"])
def test_a_bundle_ships_the_licenses_of_the_packages_in_it(folder):
    listed = json.loads((folder / "third-party-licenses.json").read_bytes())["packages"]
    texts = {package["name"]: package["extractedText"] for package in listed}
    assert all("Permission is hereby granted" in texts[name] for name in ("preact", "markdown-it"))
