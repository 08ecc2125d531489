"""A plugin's logger, which keeps known secrets out of whatever it writes."""

import logging

from wuu_kernel.scrubbing import Scrubber


def plugin_logger(id: str) -> logging.Logger:
    logger = logging.getLogger(f"wuu_plugins.{id}")
    logger.addFilter(_scrub)
    return logger


def _scrub(record: logging.LogRecord) -> bool:
    record.msg = Scrubber().text(logging.Formatter().format(record))
    record.args = record.exc_info = record.exc_text = record.stack_info = None
    return True
