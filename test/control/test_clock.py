from contextlib import closing

import pytest
from controller_bench import Bench


@pytest.mark.parametrize("jump", [-0.4, 3600.0])
def test_a_jump_of_the_clock_brakes_the_arm_with_no_jump_of_its_own(setup, jump):
    with closing(Bench(setup, {"green": "grey1"})) as bench:
        bench.wait(0.5)
        bench.request("move(psm1,ring,green)")
        bench.wait(0.2)
        now, last = bench.sent["psm1"][-1].time + jump, bench.sent["psm1"][-1]
        outputs = [bench.controller.step(now + tick / 100) for tick in range(1, 100)]
    assert not bench.controller.moving
    assert [status.state for each in outputs for status in each.statuses] == ["interrupted"]
    first = outputs[0].setpoints[0][1]
    assert first.base_from_tool.position == pytest.approx(last.base_from_tool.position, abs=0.001)
