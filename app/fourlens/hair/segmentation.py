"""From a photo to its hair: reading, the chosen method and the corrections in turn."""

from fourlens.hair import corrections
from fourlens.hair.methods import choose_method
from fourlens.hair.options import SegmentOptions
from fourlens.hair.palette import to_rgb
from fourlens.hair.result import Hair
from fourlens.io.pictures import Picture, read_picture
from fourlens.io.sources import Source
from fourlens.numeric.resizing import downscale

# The longest side that hair is found at, for each quality. Close looks at small heads need pixels.
_WORKING_SIDE = {"best": 1536, "fast": 512}


def segment_photo(source: Source, options: SegmentOptions) -> Hair:
    side = _WORKING_SIDE[options.quality]
    # A JPEG decodes faster at a half, a quarter or an eighth, so a little less than `side` will do.
    picture = read_picture(source, enough=side * 2 // 3)
    picture = Picture(downscale(picture.pixels, side), picture.size)
    clicks = corrections.read_clicks(options, picture)
    method = choose_method(options)
    logits = method.find_logits(picture.pixels)
    if clicks:
        logits = corrections.correct(logits, picture.pixels, clicks)
    if options.head:
        logits = corrections.keep_head(logits, options.head)
    colour = to_rgb(options.colour)
    return Hair(source, picture, logits, method.follows_edges, colour, options.strength)
