"""What can be said about rules and runs: checks, explanations, suggestions and graph layout."""
