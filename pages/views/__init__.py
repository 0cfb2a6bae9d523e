"""One file a page: controls, then the core, then figures."""
