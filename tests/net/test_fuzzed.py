"""The fuzzer's targets must take honest input, or fuzzing them would show nothing."""

import pytest
from net.fuzz_targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_takes_its_seeds_and_refuses_noise(name):
    target = TARGETS[name]()
    for seed in target.seeds():
        assert target.feed(seed)
        assert not target.feed(b"\xc1" + seed[::-1])
