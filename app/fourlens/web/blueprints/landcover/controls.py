"""Land cover's options in people's words."""

from fourlens.web.declarations import Control

_SCENE = {
    "file": Control(
        "Scene",
        "One file, one for each band, a Sentinel-2 zip or a Landsat tar. Tiles are joined.",
    ),
    "bands": Control("Bands to use", "By number or by name, such as 2,3,4,8.", unset="All"),
    "area": Control("Only within these polygons", "GeoJSON, a GeoPackage or a zipped shapefile."),
    "bbox": Control("Only within this box", "West, south, east and north, in degrees."),
    "mask": Control("Cloud mask", "A raster of your own that marks cloud and shadow."),
    "mask_kind": Control(
        "Kind of cloud mask",
        "",
        choices={
            "scl": "Sentinel-2's SCL",
            "qa_pixel": "Landsat's QA_PIXEL",
            "nonzero": "Anything but 0 is hidden",
        },
        unset="As its name says",
    ),
    "mask_clouds": Control("Hide cloud", "By the cloud layer that comes with the scene."),
    "mask_fill": Control("Hide a blank border", "Even where the file does not declare it."),
    "separate": Control("These are several scenes", "Such as dates, and not one scene's bands."),
}
_LABELS = {
    "labels": Control(
        "Labels", "Points or polygons of each class: CSV, GeoJSON, GeoPackage, shapefile or raster."
    ),
    "class_field": Control(
        "Field with the class",
        "Type filename if each file is one class.",
        unset="The obvious one",
    ),
    "coordinates": Control(
        "Columns x and y hold",
        "",
        choices={"pixels": "Pixels", "map": "Map units", "lonlat": "Degrees"},
        unset="Whichever fits the scene",
    ),
    "test_labels": Control(
        "Separate labels to judge by", "Without them, each label is held back and judged in turn."
    ),
}
_MAPPING = {
    "model": Control("Saved model", "In place of labels."),
    "name": Control("Name", "To save the model under."),
    "method": Control(
        "Method",
        "The robust one copes with few labels and uneven classes.",
        choices={"robust": "Robust", "textbook": "Textbook: maximum likelihood"},
        unset="Robust, or the model's own",
    ),
    "priors": Control(
        "Priors",
        "The share of the ground that you expect of a class, such as water:0.3,forest:0.5.",
        unset="Estimated",
    ),
    "context": Control(
        "Look at each pixel's neighbours",
        "",
        choices={"on": "Always", "off": "Never"},
        unset="Where it helps",
    ),
    "force": Control("Use the model anyway", "Even on a scene unlike those that taught it."),
    "label": Control(
        "Class to single out", "For the mask, the polygons and the priors side by side."
    ),
    "sweep": Control("Priors to compare", "Up to six, for that class or else the rarest."),
    "reject": Control(
        "Least confidence",
        "From 0 to 1. Pixels under it get no class, nor do those unlike every class.",
        unset="None",
    ),
    "smooth": Control("Smooth over", "A radius in pixels. It also erases small ponds."),
}
_FROM_A_MAP = {
    "size": Control("Points", "Four times as many halve an interval. You may stop early."),
    "fewest": Control("Fewest in a class", "Even the rarest class of the map gets so many."),
    "seed": Control("Draw number", "Another number draws another sample."),
    "drawn_at_random": Control(
        "Another program drew these points", "At random, from all of this map or from each class."
    ),
    "gap": Control("Join across", "The widest bridge or dam, in pixels."),
    "shortest": Control("Shortest arm", "In pixels. Shorter arms and pieces are left out."),
}
CONTROLS = _SCENE | _LABELS | _MAPPING | _FROM_A_MAP
MAP = Control("Map", "A GeoTIFF of classes, from here or from another program.")
