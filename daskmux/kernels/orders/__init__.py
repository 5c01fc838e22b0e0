"""What ranks the nodes for an attack. The graphs come as compressed rows."""
