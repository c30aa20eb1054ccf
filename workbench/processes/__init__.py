"""Work in a child process that can be killed. The workers and the ontology reasoner share this one protocol."""
