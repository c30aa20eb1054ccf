"""What `import workbench` offers. The commands call these same functions."""
