"""Puts the Streamlit app inside wheels, so that `engine` stays the only import package."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

APP_FILES = ("app.py", "pages", "assets", ".streamlit/config.toml")


class BundleApp(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            build_data["force_include"] |= {name: f"engine/_app/{name}" for name in APP_FILES}
