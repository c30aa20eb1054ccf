"""An address of the first release."""
