"""Models and records under FOURLENS_HOME. Knows no pipeline."""
