"""The Python client.

Its connection lives on one background event loop. A caller's thread waits on that loop's results,
and meanwhile does the jobs that must happen on it: the agent's code, tools and prompts.
"""
