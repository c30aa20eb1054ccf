"""The Studio’s panels for a corpus with further domains or facts."""
