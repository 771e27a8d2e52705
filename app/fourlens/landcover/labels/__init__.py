"""Labels: from tables, vector files and rasters to labelled pixels."""
