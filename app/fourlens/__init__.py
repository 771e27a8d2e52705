"""A self-hosted vision service that you teach with a few of your own examples."""
