"""Models that tell a type page by page, mainly from its picture: all methods but `content`."""
