"""What it costs to decode in a child process, against decoding in this one.

python benchmarks/decoders.py FILE...      PDFs and HEIC photos
"""

import sys
import time
from contextlib import nullcontext
from pathlib import Path

from fourlens import documents, hair
from fourlens.io.pdf.reader import is_pdf
from fourlens.io.sources import Source
from fourlens.runtime import decoders
from timing import line, seconds


def work(sources, place):
    with place():
        for source in sources:
            if is_pdf(source):
                documents.classify(source)
            else:
                hair.segment(source)


files = [Source(Path(name).name, Path(name).read_bytes()) for name in sys.argv[1:]]
for kind, sources in (
    ("PDFs", [file for file in files if is_pdf(file)]),
    ("photos", [file for file in files if not is_pdf(file)]),
):
    if sources:
        here, apart = (
            1e3 * seconds(lambda: work(sources, place), 5, time.perf_counter) / len(sources)
            for place in (decoders.in_this_process, nullcontext)
        )
        line(
            f"{kind}: {apart:.1f} ms each; in one process: {here:.1f} ms",
            apart / here,
            1.1,
            at_most=True,
        )
