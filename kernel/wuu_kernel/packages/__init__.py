"""Plugins at rest: manifests, contents, sources, snapshots and trust. Nothing here runs them."""
