"""A document's words: reading them, what they mean, its date, and giving them back."""
