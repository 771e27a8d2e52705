"""Sorting a batch or an inbox into folders, and reviewing it."""
