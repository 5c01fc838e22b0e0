"""Prints pip constraints that hold each of the package's dependencies at its lower bound."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + extras["s3"]:
    print(re.sub(r"(\[.*\])?>=([^,]+),.*", r"==\2", requirement))
