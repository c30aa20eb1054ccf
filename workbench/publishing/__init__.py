"""The lessons, the challenges and the norm explorer as a static site. `assets/site/` has its scripts."""
