"""Satellite scenes: from the user's files to aligned bands, read window by window."""
