"""The plugin kernel's own services, and the one gate through which every call passes."""
