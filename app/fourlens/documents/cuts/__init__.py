"""Where one document in a stack ends and the next begins."""
