"""Views in Python alone: the `view` decorator, and the UI kit. Importing this is cheap."""

from wuu_widgets.ui.content import (
    Badge,
    Code,
    EmptyState,
    ErrorState,
    Fallback,
    Icon,
    LiveDuration,
    LoadingState,
    Markdown,
    Notice,
    Progress,
    SessionLink,
    Table,
    Text,
)
from wuu_widgets.ui.controls import (
    Button,
    Checkbox,
    Form,
    Select,
    TextArea,
    TextInput,
    ToolbarToggle,
)
from wuu_widgets.ui.declaring import ViewType, view
from wuu_widgets.ui.instance import View
from wuu_widgets.ui.layout import Card, Fold, Page, Panel, Row, Section, Stack
from wuu_widgets.ui.tree import Child, Node

__all__ = [
    "Badge",
    "Button",
    "Card",
    "Checkbox",
    "Child",
    "Code",
    "EmptyState",
    "ErrorState",
    "Fallback",
    "Fold",
    "Form",
    "Icon",
    "LiveDuration",
    "LoadingState",
    "Markdown",
    "Node",
    "Notice",
    "Page",
    "Panel",
    "Progress",
    "Row",
    "Section",
    "Select",
    "SessionLink",
    "Stack",
    "Table",
    "Text",
    "TextArea",
    "TextInput",
    "ToolbarToggle",
    "View",
    "ViewType",
    "view",
]
