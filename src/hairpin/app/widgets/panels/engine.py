"""The panel that shows the engine on its torque curve, and how its torque reaches the road."""

import numpy as np

from hairpin.app.widgets import theme
from hairpin.app.widgets.panels import sheet
from hairpin.app.widgets.panels.chart import PALETTE, Axis, chart, dot, faint, line, note
from hairpin.app.widgets.panels.drive_maths import crank_torque, engine_working, interference
from hairpin.app.widgets.panels.subject import Subject
from hairpin.app.widgets.panels.working import Working, remembering


class EnginePanel:
    def __init__(self) -> None:
        self._explain = remembering(_explain)

    def draw(self, now: Subject, held: Subject) -> None:
        working, remark = self._explain(held)
        _draw_chart(now, sheet.room_above(1 + sheet.lines_in(working)))
        sheet.write_working(working)
        sheet.write(remark, theme.MUTED)


def _explain(subject: Subject) -> tuple[Working, str]:
    working = engine_working(subject)
    return working, interference(subject, working)


def _draw_chart(subject: Subject, height: float) -> None:
    engine, rpm = subject.spec.engine, subject.reading("rpm")
    redline, span = engine.redline_rpm, max(engine.peak_torque + engine.braking_torque, 1e-3)
    low, high = -engine.braking_torque - 0.14 * span, engine.peak_torque + 0.16 * span
    across, up = Axis(0, 1.06 * redline, "engine speed (rpm)"), Axis(low, high, "torque (N·m)")
    with chart("engine", across, up, height) as visible:
        if not visible:
            return
        revs = np.linspace(engine.idle_rpm, redline, 200)
        full, shut = engine.torque(revs), -engine.braking(revs)
        line([redline, redline], [low, high], faint(theme.BAD, 0.8), 1)
        line([rpm, rpm], [-engine.braking(rpm), engine.torque(rpm)], faint(theme.TEXT), 1)
        line(revs, full, theme.ACCENT, 2.2)
        line(revs, shut, PALETTE[0])
        note(redline, 0, "redline", theme.BAD, (-1, -1))
        note(revs[full.argmax()], full.max(), "full throttle", theme.ACCENT, (0, -1.4))
        note(revs[100], shut[100], "throttle shut", PALETTE[0], (-1, 1))
        dot(rpm, crank_torque(subject), theme.TEXT)
