"""The playground's player and pens, and what its links open."""

from tests.browser.driving import paused_workers
from tests.browser.figures import LinkTrial, figures, finished_figures, on_screen, slider, stroking, traffic

SLOW_UNPACKING = """
const read = Response.prototype.arrayBuffer;
Response.prototype.arrayBuffer = function () {
    return new Promise(done => setTimeout(done, 1500)).then(() => read.call(this));
};
"""


def press(visitor, label):
    visitor.page.locator(".player").get_by_role("button", name=label).click()


def test_pause_holds_twenty_times_in_twenty_while_a_worker_trains(visitor):
    """The load is a typed rule that takes minutes. The page stays usable beside it, and it can be cancelled."""
    page = visitor.page
    body = "((A(x) <-> B(y)) <-> (B(x) <-> A(y))) <-> ((A(x) <-> A(y)) <-> (B(x) <-> B(y)))"
    slow = f'forall x, y: {body} with norm="a*b", implies=residuum'
    page.goto(f"{visitor.url}/playground?rules=neighbours+agree&rules=balance&rules=transductive&typed={slow}")
    visitor.see("Training: step").plot("playground").wait_for()
    step = slider(visitor, "playground-step")
    press(visitor, "Reset")
    for _ in range(20):
        before = step.input_value()
        press(visitor, "Play")
        page.wait_for_function("([step, before]) => step.value !== before", arg=[step.element_handle(), before])
        press(visitor, "Pause")
        paused = step.input_value()
        for _ in range(2):  # from one poll of the job to the next, in which the player would show two frames
            visitor.socket.wait_for_event("framesent")
        assert step.input_value() == paused
    visitor.click("Cancel").see("Cancelled")


def test_a_links_step_outlasts_the_wait_for_its_typed_rule(visitor, server):
    visitor.open("playground?typed=forall x: A(x) or B(x)").see("typed:")
    with paused_workers(server):
        visitor.page.goto(f"{visitor.url}/playground?typed=forall x: A(x) xor B(x)&step=2")
        visitor.see("Until it has trained").see("Step 2 of")
    visitor.see("typed:").settle().see("Step 2 of")


def test_a_slow_browser_ends_on_the_trained_figure_and_not_on_its_stand_in(visitor, server):
    link = "playground?typed=forall x: A(x) xor B(x)&step=2"
    trained = finished_figures(visitor.open(link))
    visitor.page.add_init_script(SLOW_UNPACKING)
    with paused_workers(server):
        visitor.page.goto(f"{visitor.url}/{link}")
        visitor.see("Until it has trained").plot("playground").wait_for()
        assert figures(visitor) != trained
    assert finished_figures(visitor) == trained


def test_every_control_is_in_the_link(visitor):
    page = visitor.page
    sent = traffic(page)
    trial = LinkTrial(visitor.open("playground"))

    def draw():
        visitor.click("Draw unlabelled")
        with stroking(page, on_screen(visitor, "playground", -1.5, -1)):
            page.mouse.move(*on_screen(visitor, "playground", -1, -1), steps=4)
        page.wait_for_url("**drawn=U-150_-100U*")

    def label():
        visitor.click_point("playground", "unlabelled")
        page.wait_for_url("**clicked=**")

    trial.change("shape", lambda: visitor.choose("Points (synthetic)", "rings"))
    trial.change("rules", lambda: visitor.click("neighbours agree"))
    trial.change("logic", lambda: visitor.choose("Norm", "product"))
    trial.slide("weight", key="ArrowLeft")
    visitor.click("Points and kernel")
    trial.slide("labels", "noise", "locality")
    trial.change("seed", lambda: visitor.type("Seed", "5"))
    trial.change("staged", page.get_by_text("Fit the labels first").click)
    page.keyboard.press("Escape")
    trial.change("clicked", label)
    trial.change("pen", draw)
    trial.change("truth", page.get_by_text("True classes").click)
    trial.change("typed", lambda: visitor.type("Your own rule", "forall x: A(x) or B(x)").see("typed:"))
    trial.change("logic", lambda: visitor.choose("Norm", "your own"))
    trial.change("tnorm", lambda: visitor.type("Your T(a, b)", "min(a, b)"))

    sent.clear()
    trial.change("player-playground", lambda: press(visitor, "Reset"))
    at_start = figures(visitor)
    slider(visitor, "playground-step").fill("3")
    press(visitor, "Step")
    assert all(now != before for now, before in zip(figures(visitor), at_start, strict=True))
    assert sent == []
    trial.open_the_link()
    visitor.see("typed:").see("Step 4 of")
