"""One module per analysis: its parameters, variables, tasks and summary."""
