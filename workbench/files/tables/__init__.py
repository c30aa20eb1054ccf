"""What a table means. Every tabular format ends here: guesses fill its plan, and it is read by that plan."""
