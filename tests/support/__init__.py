"""Real parts for tests to share: a Jupyter server, its kernels and its socket."""
