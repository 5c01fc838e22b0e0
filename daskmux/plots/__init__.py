"""Figures and the HTML report, from results alone. `daskmux.plot` lists the public names."""
