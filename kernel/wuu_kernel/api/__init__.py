"""Every method of the JSON-RPC API, each declared once.

| Module | Who calls | Who serves |
|---|---|---|
| `sessions`, `turns`, `catalog` | clients and plugins | the host |
| `driving`, `plugin` | plugins | the host |
| `client` | the host | a client |
| `guest` | the host | a plugin |
"""
