"""The Runs page, whose address is /train."""
