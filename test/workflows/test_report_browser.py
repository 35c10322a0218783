"""The pages, used in headless Chromium."""

import pytest
from chromium import chromium
from playwright.sync_api import expect
from report_bags import grey_at, status, write_bag

from surgical_autonomy.messages import topics
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.values import ActionState, ActionStatus, AdoptedPlan, Plan
from surgical_autonomy.workflows.report import write_report, write_table

MARKUP = "</script><b id='markup'>{{ 1 + 1 }} & <!--"
MOVE = Atom.parse("move(psm2,ring,red)")
EVENTS = [
    status(0.5, "running"),
    (topics.PLAN, AdoptedPlan(0.5, Plan(((MOVE,),), 3.0), "the task began")),
    (topics.ACTION_STATUS, ActionStatus(2.0, 1, MOVE, ActionState.RUNNING, "")),
    (topics.ACTION_STATUS, ActionStatus(3.1, 1, MOVE, ActionState.FAILED, MARKUP)),
    (topics.PLAN, AdoptedPlan(3.2, Plan(((MOVE,),), 3.0), MARKUP)),
    status(3.5, "failed", MARKUP, replans=1),
]
SHOWN = """async () => {
  while (video.seeking || video.readyState < 2) await new Promise((done) => setTimeout(done, 10));
  const context = new OffscreenCanvas(160, 120).getContext("2d");
  context.drawImage(video, 0, 0);
  return [video.currentTime, context.getImageData(80, 40, 1, 1).data[1]];
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the report of a bag, and fails the test on any error or any request for more."""
    page, faults, path = browser.new_page(), [], tmp_path / "report.html"
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    own = (path.as_uri(), "blob:", "data:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))

    def open_report(source, write=write_report):
        write(source, path)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert not faults


def test_clicking_moves_the_video_to_the_frame_of_that_time(visit, tmp_path):
    page = visit(write_bag(tmp_path / "bag", EVENTS, start=1_790_000_000.0, real=True))
    for target, seconds, frame in [
        (page.locator("#timeline .action"), 2.55, 2.5),
        (page.get_by_role("button", name="3.2 s"), 3.2, 3.2),
    ]:
        target.click()
        time, grey = page.evaluate(SHOWN)
        assert time == pytest.approx(seconds, abs=0.02)
        assert grey == pytest.approx(grey_at(frame), abs=2.4)
    page.locator("#timeline").press("Shift+ArrowLeft")
    assert page.evaluate(SHOWN)[0] == pytest.approx(2.2, abs=0.02)
    page.get_by_label("Zoom in").click()
    page.locator("#timeline .action").click()
    assert page.evaluate(SHOWN)[0] == pytest.approx(2.55, abs=0.02)
    page.get_by_label("Zoom out").click()
    page.locator("#fluents .holds").click()
    assert page.evaluate(SHOWN)[0] == pytest.approx(1.5, abs=0.02)
    expect(page.locator("#fluents .strong")).to_have_text("closed_gripper(psm1)")


def test_playing_moves_the_timeline(visit, tmp_path):
    page = visit(write_bag(tmp_path / "bag", EVENTS))
    page.get_by_label("Playback speed").select_option("4")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#clock")).to_have_text("4.0 s", timeout=30_000)


def test_users_text_stays_text(visit, tmp_path):
    bag = write_bag(tmp_path / "<i id='markup'>", EVENTS, scene=MARKUP, axioms=MARKUP)
    for source, write in ((bag, write_report), ([bag], write_table)):
        page = visit(source, write)
        expect(page.locator("#markup")).to_have_count(0)
        assert MARKUP in page.inner_text("main")
        assert bag.name in page.inner_text("body")


def test_a_bag_without_frames_poses_or_a_task(visit, tmp_path):
    bag = write_bag(tmp_path / "bag", filmed=lambda _: False, moving=lambda _: False)
    page = visit(bag)
    expect(page.get_by_text("no camera frames")).to_be_visible()
    page.locator("#fluents .holds").click()
    expect(page.locator("#clock")).to_have_text("1.5 s")


def test_the_table_sorts_by_number(visit, tmp_path):
    for name, replans in (("a", 10), ("b", 9)):
        write_bag(tmp_path / "runs" / name, [status(0, "running", replans=replans)], seconds=1)
    page = visit([tmp_path / "runs"], write_table)
    for order in (["b", "a"], ["a", "b"]):
        page.get_by_role("button", name="Replans").click()
        expect(page.locator("tbody th")).to_have_text(order)
