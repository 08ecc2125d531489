"""The `jupyter.notebooks` service: it reads and changes a notebook wherever that is held."""
