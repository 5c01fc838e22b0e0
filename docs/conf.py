"""Sphinx's settings. The source folder is the repository's root, so that its links all hold."""

import daskmux

project = "daskmux"
release = daskmux.__version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_click"]
include_patterns = ["*.md", "docs/**", "deploy/**", "notebooks/*.ipynb"]
exclude_patterns = ["README.md"]  # The front page includes it.

myst_heading_anchors = 3
nb_execution_mode = "force"
nb_execution_in_temp = True
nb_execution_raise_on_error = True
nb_execution_timeout = 600
nb_output_stderr = "remove"

autodoc_default_options = {"members": True}
autodoc_member_order = "alphabetical"
autodoc_typehints = "none"
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_param = False
napoleon_use_rtype = False

html_theme = "furo"
html_title = "daskmux"
html_show_copyright = False
html_show_sourcelink = False
