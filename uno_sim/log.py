"""What uno-sim says as it works. It goes to standard error, through the logger `uno_sim`."""

import logging
import sys


class _AboveTheBars(logging.Handler):
    """It looks `sys.stderr` up each time, as notebooks and tests replace that."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(self.format(record), file=sys.stderr, nolock=True)


_logger = logging.getLogger("uno_sim")
_logger.addHandler(_AboveTheBars())
_logger.setLevel(_logger.level or logging.INFO)  # this module may be imported after a user set it
_logger.propagate = False

say = _logger.info


def warn(*warnings: str) -> None:
    for each in warnings:
        _logger.warning("Warning: %s", each)
