"""The only ways from a turn to a model and to a tool."""
