"""What a plugin implements to offer models."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from wuu_kernel.records.models import Delta, ModelRequest, ProviderStatus, Reply

Emit = Callable[[Delta], None]


class Provider(ABC):
    """The gateway retries, so a provider makes one attempt and classifies its failure."""

    @abstractmethod
    async def complete(self, request: ModelRequest, emit: Emit) -> Reply:
        """Stream one whole reply, or raise `ProviderError`. Part of a reply is a failure."""

    @abstractmethod
    async def status(self) -> ProviderStatus:
        """Answer at once, without the network."""

    async def models(self) -> tuple[str, ...]:
        """Ask the server which models it has."""
        return (await self.status()).models
