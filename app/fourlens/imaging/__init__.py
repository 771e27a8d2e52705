"""The one place where a user's picture or PDF becomes pixels, and pixels become a file."""
