"""The console's server, and its page in headless Chromium, fed without ROS."""

import http.client
import re
import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from chromium import chromium
from playwright.sync_api import expect

from surgical_autonomy.messages.motion import ActivityScores
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.values import (
    ActionState,
    ActionStatus,
    AdoptedPlan,
    Check,
    Observation,
    Plan,
    Preflight,
    TaskState,
    TaskStatus,
)
from surgical_autonomy.workflows.console.commands import COMMANDS, Answer
from surgical_autonomy.workflows.console.server import ConsoleServer
from surgical_autonomy.workflows.console.situation import Health, Situation

ABOUT = {"robot": "dvrk", "real": True, "namespace": "/lab", "speed": 0.25, "mode": "autonomous"}
MARKUP = "<b id='markup'>{{ 1 + 1 }} & <!--"
REACH, OPEN, OTHER = map(Atom.parse, ["move(psm1,ring,red)", "release(psm1)", "release(psm2)"])
PLAN = Plan(((REACH, OTHER), (OPEN,), (REACH,), (OPEN,)), 3.0)

expect.set_options(timeout=60_000)


@pytest.fixture
def console():
    """Its clock stands still until a test moves it."""
    made = SimpleNamespace(now=0.0, called=[], answer=Answer(True, "was accepted"))
    made.situation = Situation(ABOUT, ["perception", "task_planner"], lambda: made.now)
    made.situation.offered = list(COMMANDS)
    made.situation.follow_task(TaskStatus(0, TaskState.WAITING, "call start to begin"))

    def command(name):
        made.called.append(name)
        return made.answer

    made.server = ConsoleServer(made.situation, command, 0)
    with closing(made.server):
        yield made


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, console):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.goto(console.server.url)
    yield page
    page.close()
    assert not faults


def ask(console, method, path, **headers):
    with closing(http.client.HTTPConnection(*console.server.server_address)) as connection:
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, headers=headers)
        return connection.getresponse().status


def test_it_listens_on_loopback_and_finds_a_free_port(console):
    with closing(ConsoleServer(console.situation, print, console.server.server_port)) as second:
        assert second.server_port != console.server.server_port
        assert (
            second.socket.getsockname()[0] == console.server.socket.getsockname()[0] == "127.0.0.1"
        )


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Host": "localhost.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(console, headers):
    headers["X_Launch"] = console.situation.launch
    assert ask(console, "GET", "/state", **headers) == 403
    assert ask(console, "POST", "/command/start", **headers) == 403
    assert not console.called and not console.server.watched


def test_only_a_known_command_for_this_launch_is_passed_on(console):
    own = {"X_Launch": console.situation.launch}
    assert ask(console, "POST", "/command/start") == 403
    assert ask(console, "POST", "/command/start", X_Launch="an earlier one") == 403
    assert ask(console, "GET", "/command/start", **own) == 404
    assert ask(console, "POST", "/command/other", **own) == 404
    assert ask(console, "GET", "/server.py") == 404
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert ask(console, "POST", "/command/psm1/open_jaw", **own, **tunnel) == 200
    assert console.called == ["psm1/open_jaw"]


def test_progress_follows_each_arm_and_forgets_the_last_plan(console):
    def states(*statuses):
        for time, number, action, state in statuses:
            console.situation.follow_action(
                ActionStatus(time, number, action, ActionState(state), "")
            )
        steps = console.situation.snapshot()["plan"]["steps"]
        return " ".join(each["state"] for step in steps for each in step.values())

    console.situation.follow_plan(AdoptedPlan(5.0, PLAN, ""))
    assert states((4, 1, REACH, "running"), (5, 1, REACH, "failed")) == " ".join(["pending"] * 5)
    # The start of the first action was missed.
    assert states((6, 3, OPEN, "running"), (7, 3, OPEN, "succeeded"), (7, 4, REACH, "running")) == (
        "succeeded pending succeeded running pending"
    )


def test_the_page_shows_what_was_heard_as_text(console, page):
    situation = console.situation
    situation.follow_frame((1.0, np.zeros((48, 64, 3), np.uint8)))
    situation.fluents.set(Observation(1.0, frozenset([Atom.parse("at(psm1,center)")]), frozenset()))
    situation.scores.set(ActivityScores(1.0, {MARKUP: 0.75}, float("nan")))
    situation.preflight.set(Preflight(1.0, (Check("depth", False, MARKUP, "align the depth"),)))
    situation.follow_node("perception", Health(False, MARKUP, {}))
    situation.follow_plan(AdoptedPlan(1.0, PLAN, MARKUP))
    situation.follow_action(ActionStatus(1.0, 1, OTHER, ActionState.RUNNING, ""))
    situation.follow_task(TaskStatus(1.0, TaskState.PAUSED, MARKUP))
    for part in ("#reason", "#why", "#events", "#nodes", "#preflight", "#scores"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    expect(page.locator("#markup")).to_have_count(0)
    expect(page.locator("img")).to_have_js_property("naturalWidth", 64)
    expect(page.locator("#fluents code")).to_have_text("at(psm1,center)")
    expect(page.locator("td.running")).to_have_text("release(psm2)")
    for text in (
        "align the depth",
        "0.75",
        "REAL ROBOT",
        "not an emergency stop",
        "not heard from",
    ):
        expect(page.get_by_text(text)).to_be_visible()


def test_buttons_ask_before_harm_and_show_refusals(console, page):
    for label, choice in (("Home", "#cancel"), ("Open psm2", "#confirm")):
        page.get_by_role("button", name=label).click()
        assert not console.called
        page.click(choice)
    expect(page.locator("#events")).to_contain_text("Open psm2 was accepted")
    console.answer = Answer(False, "was refused: there is no calibration")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("alert")).to_have_text("Start was refused: there is no calibration")
    assert console.called == ["psm2/open_jaw", "start"]


def test_old_data_and_a_lost_node_are_plain_to_see(console, page):
    console.situation.follow_node("perception", Health(True, "ready", {}))
    console.situation.fluents.set(Observation(0.0, frozenset(), frozenset()))
    expect(page.locator("[name=start]")).to_be_enabled()
    console.now = 9.0
    expect(page.locator("#fluents h2")).to_contain_text("stale for 9 s")
    expect(page.locator("#nodes")).to_contain_text("silent for 9 s")
    expect(page.locator("#state")).to_have_text("unknown")
    expect(page.locator("[name=start]")).to_be_disabled()
    console.server.close()
    expect(page.locator("#gone")).to_contain_text("The arms may still be moving")
    expect(page.locator("[name=park]")).to_be_disabled()
    page.click("[name=pause]")
    # The browser may still have a connection open, on which the server answers.
    unheard = re.compile("Pause was (not confirmed|refused: the console has stopped)")
    expect(page.locator("#refusal")).to_contain_text(unheard)


def test_another_page_can_neither_frame_it_nor_command(console, browser, tmp_path):
    url = console.server.url
    (tmp_path / "index.html").write_text(f"<iframe src='{url}'></iframe>")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as other, browser.new_page() as page:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        assert page.frames[1].locator("#caution").count() == 0
        options = {"method": "POST", "headers": {"X-Launch": console.situation.launch}}
        for mode in ("cors", "no-cors"):
            call = "([url, options]) => fetch(url, options).catch(() => null)"
            page.evaluate(call, [f"{url}command/start", options | {"mode": mode}])
        other.shutdown()
    assert not console.called
