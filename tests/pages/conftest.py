import pytest


@pytest.fixture(autouse=True)
def no_component_scan(monkeypatch):
    """Each `AppTest` would read the metadata of every installed package, for a quarter second."""
    monkeypatch.setattr(
        "streamlit.components.v2.manifest_scanner.scan_component_manifests", lambda *_, **__: []
    )
