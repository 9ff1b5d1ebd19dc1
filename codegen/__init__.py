"""The build step that turns `catalog/` into the package's data, types and reference pages."""
