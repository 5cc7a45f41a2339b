"""The report in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")]

# The report runs unchanged in a frame, under its own security policy, and is used from outside.
READER = """<!DOCTYPE html><meta charset="utf-8"><pre></pre>
<iframe width="1200" height="800" src="report.html"></iframe>
<script>
onload = () => {
  const frame = document.querySelector("iframe"), page = frame.contentDocument;
  const all = (selector) => [...page.querySelectorAll(selector)];
  const shown = (selector) => all(selector).filter((each) => each.checkVisibility());
  const maps = () => shown("#ternaries svg").map((each) => each.ariaLabel);
  const densities = () => all("#glasses td:nth-child(4)").map((x) => parseFloat(x.textContent));
  const overflow = () => page.documentElement.scrollWidth - page.documentElement.clientWidth;
  const seen = { title: page.title, firstMaps: maps(), overflow: [overflow()] };
  seen.narrowest = Math.min(...shown("svg").map((each) => each.getBoundingClientRect().width));
  seen.cutOff = shown("svg text").filter((text) => {
    const inner = text.getBoundingClientRect(), outer = text.closest("svg").getBoundingClientRect();
    return inner.left < outer.left - 4 || inner.right > outer.right + 4;
  }).map((text) => text.textContent);
  all("#ternaries .bar button")[2].click();
  seen.laterMaps = maps();
  all("#glasses th")[3].click();
  seen.rising = densities();
  all("#glasses th")[3].click();
  seen.falling = densities();
  seen.deadLinks = all("nav a").filter((link) => !page.querySelector(link.hash)).length;
  seen.requests = frame.contentWindow.performance.getEntriesByType("resource").length;
  frame.width = 380;
  frame.getBoundingClientRect();
  seen.overflow.push(overflow());
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>"""


def test_a_reader_can_use_the_page_with_no_other_file(full_report, tmp_path):
    shutil.copy(full_report[0], tmp_path / "report.html")
    (tmp_path / "reader.html").write_text(READER)
    flags = [
        "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
        "--disable-background-networking", "--disable-component-update",
        "--allow-file-access-from-files", "--enable-logging=stderr", "--dump-dom",
        f"--user-data-dir={tmp_path / 'profile'}",
    ]  # fmt: skip
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    address = (tmp_path / "reader.html").as_uri()
    done = subprocess.run([CHROMIUM, *flags, address], capture_output=True, text=True, timeout=180)
    assert ":CONSOLE" not in done.stderr  # no script error, and nothing that the policy blocked
    seen = json.loads(html.unescape(re.search("<pre>(.+?)</pre>", done.stdout)[1]))
    assert seen["title"].startswith("mdgen report: SiO₂")
    assert [label.split(",")[0] for label in seen["firstMaps"]] == ["Density"]
    assert [label.split(",")[0] for label in seen["laterMaps"]] == ["Shear modulus"]
    assert len(seen["rising"]) == 12
    assert seen["rising"] == sorted(seen["rising"]) == seen["falling"][::-1]
    assert seen["narrowest"] > 250
    assert (seen["cutOff"], seen["overflow"]) == ([], [0, 0])
    assert seen["deadLinks"] == seen["requests"] == 0
