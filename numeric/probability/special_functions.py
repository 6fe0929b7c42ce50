"""SciPy's compiled special functions, without the rest of `scipy.special`.

Importing that package rewrites hundreds of docstrings and loads every part of NumPy, which takes a quarter
of a cold command's time. The functions themselves load in a tenth of that.
"""

import sys
import threading
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

PACKAGE = "scipy.special"
USED = ("chdtr", "chdtrc", "chdtri", "exprel", "fdtrc", "fdtri", "ndtr", "ndtri", "stdtr", "stdtrit")


def _loaded() -> Any:
    """The whole package serves if it is there already, or if a release lays its modules out otherwise."""
    if PACKAGE not in sys.modules and threading.active_count() == 1 and (spec := find_spec(PACKAGE)):
        # An empty package stands in while its compiled module loads. No other thread can see it.
        sys.modules[PACKAGE] = module_from_spec(spec)
        try:
            with suppress(ImportError, AttributeError):
                compiled = import_module(f"{PACKAGE}._ufuncs")
                if all(getattr(compiled, name) for name in USED):
                    return compiled
        finally:
            del sys.modules[PACKAGE]
    return import_module(PACKAGE)


special = _loaded()
