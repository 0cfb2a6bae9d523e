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


def test_a_press_on_the_help_tip_of_a_switch_leaves_the_switch_alone(explore):
    app = explore("/duality")
    app.page.get_by_label("Help for Clip the loss").click()
    app["stTooltipContent"].wait_for()
    assert not app.page.get_by_role("switch", name="Clip the loss").is_checked()
