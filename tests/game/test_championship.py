"""Points, ties and keeping a championship."""

import json

import pytest

import hairpin as hp


def results(*names):
    """In order. A name in brackets retired."""
    status = {False: "finished", True: "retired"}
    return [
        hp.Result(n + 1, n, name.strip("()"), status["(" in name], 1, 0, 0, 0, 0, 0, 0, [], 0, 0, 0)
        for n, name in enumerate(names)
    ]


def table(points, *races):
    cup = hp.Championship(points=points)
    for race in races:
        cup.add(results(*race.split()))
    return [(row.rank, row.name, row.points) for row in cup.standings()]


def test_points_add_up_by_name_and_only_for_finishers():
    assert table([10, 6, 4], "A B (C)", "D B A E") == [
        (1, "A", 14),
        (2, "B", 12),
        (3, "D", 10),
        (4, "E", 0),  # a finish, though out of the points, is better than none
        (5, "C", 0),
    ]


def test_a_tie_goes_to_the_most_wins_and_then_the_most_second_places():
    # B was ahead in the latest race each time, so only the count-back puts A first.
    assert table([3, 2, 1], "A B C", "C B A")[1:] == [(2, "A", 4), (3, "B", 4)]
    level_on_wins = table([9, 2, 1], "X A B", "X Y B A")
    assert [name for _, name, _ in level_on_wins] == ["X", "A", "Y", "B"]  # A was also fourth


def test_with_the_same_places_the_latest_race_decides_and_then_a_rank_is_shared():
    assert table([1, 0.5], "A B (C) (D)", "B A (D) (C)") == [
        (1, "B", 1.5),
        (2, "A", 1.5),
        (3, "C", 0),
        (3, "D", 0),
    ]


def test_it_goes_on_from_its_data():
    cup = hp.Championship([5, 3])
    cup.add(results("A", "B", "(C)"))
    again = hp.Championship.from_data(json.loads(json.dumps(cup.to_data())))
    for one in cup, again:
        one.add(results("C", "B", "A"))
    assert (again.races, again.standings()) == (2, cup.standings())


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda cup: cup.add(results("A", "A")), "two cars are named 'A'"),
        (lambda cup: cup.add(None), "a race's results"),
        (lambda cup: cup.add(["A"]), "a race's results"),
        (lambda cup: hp.Championship(points=10), "points must be a list"),
        (lambda cup: hp.Championship.from_data({"races": 3}), "to_data"),
    ],
)
def test_bad_input_changes_nothing(act, message):
    cup = hp.Championship()
    with pytest.raises(hp.InputError, match=message):
        act(cup)
    assert cup.standings() == []
