from tests.browser.conftest import browser, lab, page, server
from tests.views.support import plugins

__all__ = ["browser", "lab", "page", "plugins", "server"]
