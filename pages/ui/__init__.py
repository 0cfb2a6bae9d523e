"""Controls, URL state and the chart component, shared by the pages."""
