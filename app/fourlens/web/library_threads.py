"""Requests share out the cores, so the libraries under them must not each claim them all.

Import this before NumPy: its BLAS reads these only as it is loaded.
"""

import os

for _name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ.setdefault(_name, "1")
