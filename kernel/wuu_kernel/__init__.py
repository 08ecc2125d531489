"""The plugin kernel: it guarantees that nothing is lost, repeated or done without permission.

Plugins import `wuu_kernel.sdk`, and their tests `wuu_kernel.testing`.
"""
