"""The page that every report is built on, in a real browser."""

import math

import pytest
from browser import open_page

from hairpin.lab.reports.page import Chart, Page

NAME = '</script><img src=x onerror="alert(1)"><a href="x">R&amp;D</a> $title %{x}'


def test_a_name_stays_text_wherever_it_is_put(tmp_path):
    page = Page(NAME)
    for add in (page.heading, page.paragraph, page.warning):
        add(NAME)
    page.table([NAME], [[NAME]])
    chart = Chart(NAME, NAME, NAME, right_title=NAME)
    chart.line(NAME, range(5), [1, 2, math.nan, 3, 1], right=True)
    chart.markers(NAME, [1, 2, 3], [1, 2, 3], notes=[NAME] * 3)
    page.charts(chart, Chart("Empty", "x", "y"))
    page.save(tmp_path / "page.html")

    shown = open_page(tmp_path / "page.html")

    # The title twice, five other texts, the caption, three axes and two entries in the legend.
    assert shown.texts.count(NAME) >= 13
    assert shown.tags["img"] == 0
    assert shown.marks == [2 + 3]  # the line's two pieces, and the points


def test_the_browser_check_catches_a_failed_script_and_a_blank_chart(tmp_path):
    page, chart = Page("Broken"), Chart("Chart", "x", "y")
    chart.line("line", [0, 1], [math.nan, math.nan])
    page.charts(chart)
    (tmp_path / "page.html").write_text(page.html() + "<script>lost()</script>", encoding="utf-8")

    with pytest.raises(AssertionError, match=r"lost is not defined.*chart 1 is blank"):
        open_page(tmp_path / "page.html")
