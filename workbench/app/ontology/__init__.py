"""The Ontology page."""
