"""Shapes with attributes, as GeoJSON and GeoPackages."""

import io
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import shapely

from fourlens.landcover.maps.write_checks import storing
from fourlens.landcover.scenes.antimeridian import to_degrees
from fourlens.landcover.scenes.grid import Grid
from fourlens.runtime.deadline import checked

Feature: TypeAlias = tuple[Any, Mapping[str, Any]]
"""A shapely shape in map coordinates, and its attributes."""


def write_geojson(path: Path, grid: Grid, features: Iterable[Feature]) -> None:
    """In longitude and latitude, as the format requires, where the grid has a coordinate system."""
    with storing(path), path.open("w", encoding="utf-8") as file:
        file.write('{"type":"FeatureCollection","features":[')
        for number, (shape, facts) in enumerate(checked(features)):
            geometry = shapely.to_geojson(shapely.orient_polygons(to_degrees(shape, grid)))
            file.write(",\n" if number else "\n")
            file.write(
                f'{{"type":"Feature","properties":{json.dumps(facts)},"geometry":{geometry}}}'
            )
        file.write("\n]}\n")


def write_geopackage(
    path: Path,
    grid: Grid,
    features: Iterable[Feature],
    layer: str,
    geometry_type: str,
    columns: Mapping[str, type],
) -> None:
    import pyogrio

    features = list(features)
    memory = io.BytesIO()  # OGR may not notice that a disk is full
    pyogrio.raw.write(
        memory,
        shapely.to_wkb(np.array([shape for shape, _ in features], object)),
        [np.array([facts[name] for _, facts in features], kind) for name, kind in columns.items()],
        list(columns),
        layer=layer,
        driver="GPKG",
        geometry_type=geometry_type,
        crs=grid.crs.to_wkt() if grid.crs else 'LOCAL_CS["Undefined Cartesian SRS"]',
    )
    with storing(path):
        path.write_bytes(memory.getbuffer())
