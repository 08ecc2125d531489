"""The plugin's side of the contract. It is the same inline, in a process and in a notebook."""
