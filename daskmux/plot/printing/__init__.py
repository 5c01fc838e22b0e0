"""Charts drawn with Matplotlib, for print."""
