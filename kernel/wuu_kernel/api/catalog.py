"""What a workspace has to offer: its models, drivers and services."""

from typing import Any

from wuu_kernel.records.base import Record
from wuu_kernel.records.models import ProviderStatus
from wuu_kernel.records.plugins import DriverDescriptor, ServiceSpec
from wuu_kernel.rpc.calls import Call


class WorkspaceInfo(Record, frozen=True):
    """`default_model` is None when no model is set up, and `setup` then says what to set.

    `forced_model` is `WUU_MODEL`, which wins over the settings. `provider_plugins` names the plugin
    behind each provider.
    """

    root: str
    providers: dict[str, ProviderStatus]
    provider_plugins: dict[str, str]
    aliases: dict[str, str]
    forced_model: str | None
    default_model: str | None
    setup: str
    drivers: tuple[DriverDescriptor, ...]
    default_driver: str | None


class DescribeWorkspace(Call[WorkspaceInfo], frozen=True):
    """This never touches the network."""

    method = "catalog.describe"
    read_only = True
    path: str = ""


class DiscoverModels(Call[tuple[str, ...]], frozen=True):
    """Ask a provider's server for the names of its models."""

    method = "catalog.models"
    provider: str
    path: str = ""


class ServiceEntry(Record, frozen=True):
    """`plugin` and `generation` are None for the plugin kernel's own services."""

    service: ServiceSpec
    plugin: str | None
    generation: int | None
    consumers: tuple[str, ...]


class Introspect(Call[tuple[ServiceEntry, ...]], frozen=True):
    method = "registry.introspect"
    read_only = True
    path: str = ""


class CallService(Call[Any], frozen=True):
    """Call any service by name. A plugin must have declared that it requires it."""

    method = "registry.call"
    service: str
    name: str
    params: dict[str, Any] = {}
    path: str = ""
