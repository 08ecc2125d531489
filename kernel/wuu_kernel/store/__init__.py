"""The durable store: one SQLite file, and every SQL statement of the product.

Each operation is a plain function of a `Tx`. `Store.write` runs it as a whole or not at all.
"""

from wuu_kernel.store.thread import Store
from wuu_kernel.store.tx import Changes, Claim, Claimant, Tx

__all__ = ["Changes", "Claim", "Claimant", "Store", "Tx"]
