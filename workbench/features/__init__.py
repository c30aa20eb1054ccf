"""Documents as numbers: words, fitted feature blocks and neighbour graphs. Knows nothing of labels."""
