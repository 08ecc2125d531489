"""The places where a plugin's code can run. The host sees the same `Link` to each."""
