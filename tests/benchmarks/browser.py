"""From a key to the next item in a web packet of 2,000 items, with the save, beside a page that does nothing else."""

import time
from contextlib import chdir
from pathlib import Path

import numpy as np

import browsing
import samples
from earwitness.workflows.project import Project

ITEMS = 2000
TIMED = 300  # the last items, when the page has most work to keep
FRAME = 1000 / 60
# For each Enter: the time until the next item is stored, set and laid out, and until the browser has painted it.
WATCH = """() => {
    window.times = [];
    let pressed = null;
    addEventListener("keydown", (event) => event.key === "Enter" && (pressed = event.timeStamp), true);
    new MutationObserver(() => {
        if (pressed === null) return;
        const start = pressed;
        pressed = null;
        document.body.getBoundingClientRect();
        const ready = performance.now() - start;
        requestAnimationFrame(() => {
            const channel = new MessageChannel();
            channel.port1.onmessage = () => window.times.push([ready, performance.now() - start]);
            channel.port2.postMessage(0);
        });
    }).observe(document.querySelector(".item"), { childList: true });
}"""
FLOOR = """<!doctype html><div class="brand item" style="width: 640px; font: 16px/1.55 sans-serif"></div><script>
const opening = indexedDB.open("floor");
opening.onupgradeneeded = () => opening.result.createObjectStore("rows", { autoIncrement: true });
addEventListener("keydown", () => {
    const writing = opening.result.transaction("rows", "readwrite", { durability: "strict" });
    writing.objectStore("rows").add("3");
    writing.oncomplete = () => (document.querySelector(".item").textContent = window.texts.pop());
});
</script>"""


def timed(tab, before_each):
    tab.page.evaluate(WATCH)
    for number in range(TIMED):
        tab.press(*before_each)
        time.sleep(0.1 + number % 17 / 1000)  # A quick typist's pace, with keys anywhere within a frame.
        tab.press("Enter", waiting=False)
        time.sleep(0.04)
    return np.array(tab.page.evaluate("window.times"))


def run(folder):
    with chdir(folder), Project.create(Path("browser.earwitness")) as project, browsing.chromium() as chromium:
        samples.add(project, samples.interviews(ITEMS // 2, words=(40, 90)))
        study = samples.study(project, raters=("Ana",), items=ITEMS)
        path = browsing.web_packet(project, study)
        # A profile on the disk, since any other keeps its storage in memory.
        profile = chromium.browser_type.launch_persistent_context(
            Path("profile").absolute(), offline=True, **browsing.options(), **browsing.DESKTOP
        )
        tab = browsing.Tab(profile, path).start()
        texts = []
        for _ in range(ITEMS - TIMED - 1):
            tab.press("3", "1", "Enter", waiting=False)
            tab.rest()
            texts.append(tab.text(".item"))
        ours = timed(tab, ("3", "1"))
        start = time.perf_counter()
        tab.reload()
        reopening = time.perf_counter() - start
        Path("floor.html").write_text(FLOOR)
        bare = browsing.Tab(profile, Path("floor.html").absolute())
        bare.page.evaluate("(texts) => (window.texts = texts)", texts)
        floor = timed(bare, ())
        profile.close()
        print(f"A web packet of {ITEMS:,} items: {path.stat().st_size / 1e6:.1f} MB, reopened in {reopening:.1f} s")
    for column, name in enumerate(("stored and laid out", "painted")):
        (median, high), (least, least_high) = (np.percentile(each[:, column], (50, 95)) for each in (ours, floor))
        print(
            f"Key to next item {name}: median {median:.1f} ms, {median / least:.2f}x the floor's {least:.1f}; "
            f"95th percentile {high:.1f} ms, the floor's {least_high:.1f}"
        )
    return bool(np.percentile(ours[:, 1], 95) <= FRAME)
