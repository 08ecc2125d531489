"""The bundled plugins. Each folder is an ordinary plugin package."""
