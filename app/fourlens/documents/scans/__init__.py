"""Scans as paper: their pages, blank and separator sheets, photographs and orientation."""
