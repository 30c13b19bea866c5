"""UNO simulation and strategy research.

Names are imported when first used, so that the command line starts at once and strategies can
import from here. `__init__.pyi` lists them.
"""

import sys
from importlib.util import find_spec

import lazy_loader

if sys.platform == "win32" and not find_spec("pyarrow"):
    raise ImportError(
        "uno-sim needs pyarrow, which has no build for Windows on ARM. Use the x64 Python from "
        "python.org, which Windows on ARM can run, and in it: pip install pyarrow"
    )

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
