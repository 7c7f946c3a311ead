"""What the C library makes of kernels, designs and results, as numpy arrays.

`progsg` is the users' own module, which the other packages take from here.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "python"))
import progsg as progsg
