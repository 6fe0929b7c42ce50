"""The functions that load without `scipy.special` are its own, and it can still be imported."""

import subprocess
import sys

SCRIPT = """
import sys
from numeric.probability.special_functions import USED, special
assert "scipy.special" not in sys.modules
quick = [getattr(special, name)(*[0.3, 4, 0.7][: getattr(special, name).nin]) for name in USED]
import scipy.special
whole = [getattr(scipy.special, name)(*[0.3, 4, 0.7][: getattr(special, name).nin]) for name in USED]
assert str(quick) == str(whole) and scipy.special.gamma(5) == 24
"""


def test_the_quick_import_gives_the_same_functions():
    run = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
