import re

from chromium import chromium
from playwright.sync_api import expect
from ros_graph import PATIENCE


def test_an_operator_steps_and_aborts_from_the_page(graph_of, one_ring):
    graph = graph_of(scene=one_ring, autostart="false", console="true", console_port=0)
    patient = {"timeout": 1000 * PATIENCE}

    def overlay_subscribers():
        return graph.node.count_subscribers(graph.node.resolve_topic_name("overlay"))

    with chromium() as browser:
        graph.start("simulator", "perception", "task_planner", "arm_controller", "console")
        graph.until(lambda: "Console: " in graph.log and "call start to begin" in graph.log)
        assert overlay_subscribers() == 0
        page = browser.new_page()
        page.goto(re.search(r"Console: (\S+)", graph.log)[1])
        expect(page.locator("img")).to_have_js_property("naturalWidth", 640, **patient)
        expect(page.locator("#fluents")).to_contain_text("on(ring,green,peg,grey1)", **patient)
        expect(page.locator("#nodes .warning").first).to_contain_text("motion_encoder", **patient)
        expect(page.locator("[name=home]")).to_have_count(0)

        page.click("[name=step]", **patient)
        expect(page.locator("td.succeeded")).to_have_text("move(psm1,ring,green)", **patient)
        expect(page.locator("#state")).to_have_text("paused", **patient)
        page.click("[name=pause]", **patient)
        expect(page.locator("#refusal")).to_be_visible(**patient)
        page.click("[name=abort]", **patient)
        expect(page.locator("#state")).to_have_text("aborted", **patient)
    graph.until(lambda: overlay_subscribers() == 0)
