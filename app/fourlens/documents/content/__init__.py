"""The `content` method, which judges a whole document by its words, their meaning and its layout."""
