"""The `jupyter.kernels` service: it runs an agent's code wherever the turn is bound."""
