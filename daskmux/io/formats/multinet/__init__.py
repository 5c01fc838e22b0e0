"""multinet's .mpx files: sections of comma-separated lines.

The format has no unstated direction, and its Python reader takes neither comments nor labels with
spaces, commas or letters outside ASCII. So daskmux writes such labels as in a URL, and declares
actor attributes whose names tell its own reader what it did.
"""

from daskmux.io.format import Format, Writer
from daskmux.io.formats.multinet.reader import is_multinet, read_multinet
from daskmux.io.formats.multinet.writer import write_multinet

FORMAT = Format(
    "multinet",
    read_multinet,
    suffixes=(".mpx",),
    recognises=is_multinet,
    writer=Writer((".mpx",), write_multinet, holds_node_data=True),
)
