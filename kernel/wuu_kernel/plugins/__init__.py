"""The host's side of plugins: generations, what they contribute, and the hooks that they serve."""
