"""`python -m benchmarks [row …]` prints the table of docs/speed.md."""

import sys

from benchmarks import (
    classroom,
    events,
    interaction,
    laws,
    outcomes,
    pairs,
    reading,
    samples,
    uploads,
)

ROWS = {
    "drag": interaction.dragging,
    "paint": interaction.release_to_paint,
    "skfolio": samples.beside_skfolio,
    "cvxpy": samples.beside_cvxpy,
    "quad": laws.beside_quad,
    "between": pairs.beside_quad,
    "closest": pairs.beside_a_change_of_divergence,
    "transform": outcomes.beside_the_plain_loss,
    "shortfall": outcomes.beside_cvxpy,
    "events": events.beside_optimize,
    "plane": samples.plane_scaling,
    "large": samples.optimum_scaling,
    "read": reading.beside_pandas,
    "class": classroom.a_class,
    "uploads": uploads.after_visitors_leave,
}

chosen = sys.argv[1:] or list(ROWS)
if not set(chosen) <= set(ROWS):
    sys.exit(f"Rows are: {', '.join(ROWS)}")
print("| Work | Measured | Reach | |\n|---|---|---|---|")
for name in chosen:
    ROWS[name]()
