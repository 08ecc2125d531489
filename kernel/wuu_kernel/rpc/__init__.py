"""Typed calls, and JSON-RPC 2.0 to carry them over any transport."""
