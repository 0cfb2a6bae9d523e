"""Faults that the random walk has found, and that only a browser shows."""


def test_a_chart_with_even_axes_can_be_zoomed_after_a_redraw(explore):
    app = explore("/geometry")
    with app.answered():
        app.click("Total variation")
    before = app.layout("conjugate")["xaxis"]["range"]
    area = app["chart-conjugate"].locator(".nsewdrag")
    corners = {"source_position": {"x": 20, "y": 20}, "target_position": {"x": 90, "y": 90}}
    area.drag_to(area, force=True, steps=3, **corners)
    app.next_frame()
    assert app.layout("conjugate")["xaxis"]["range"] != before
