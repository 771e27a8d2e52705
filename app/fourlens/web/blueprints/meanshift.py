from fourlens.meanshift import service
from fourlens.web.pages import Page, pipeline_blueprint

_FIRST = ["mode", "radius", "bandwidth", "spatial_weight", "grouping", "merging"]

blueprint = pipeline_blueprint(
    "meanshift", [Page(service.SEGMENT, "Mean shift", "Find the regions", _FIRST, ["png"])]
)
