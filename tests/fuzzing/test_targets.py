"""The fuzzer's targets must take honest input, or fuzzing them would show nothing."""

from contextlib import closing

import pytest
from fuzzing import files, stores

TARGETS = files.TARGETS | stores.TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_takes_its_seeds_and_refuses_noise(name):
    with closing(TARGETS[name]()) as target:
        for seed in target.seeds():
            assert target.feed(seed)
        assert not target.feed(b"\xc1\0noise")
