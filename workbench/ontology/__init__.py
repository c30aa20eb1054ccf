"""OWL ontologies: loading, three-valued reasoning, and predicting the memberships that reasoning leaves open."""
