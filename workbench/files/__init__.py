"""From the bytes that users give to a corpus, and back."""
