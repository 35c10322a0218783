// Keeps the video and the charts at one time. The video's clock is the timeline's.

const MIN_VIEW_SECONDS = 2;
const SAMPLE_SLACK = 0.5;
// Stamps are rounded to milliseconds, so an exact seek could land on the frame before.
const SEEK_NUDGE = 0.002;
const video = document.querySelector("video");
const [pan, zoomIn, zoomOut] = ["pan", "zoom-in", "zoom-out"].map((id) => document.getElementById(id));
const whole = Math.max(data.seconds, 1);
const view = { start: 0, end: whole };
let now = 0;
let charts = {};
let tipMarkers = [];

function draw() {
  charts = { timeline: drawTimeline(view) };
  if (data.activities.strokes.length) charts.activities = drawActivities(view);
  if (data.fluents.length) charts.fluents = drawFluents(view);
  tipMarkers = [drawPaths("from-above", view, true), drawPaths("from-front", view, false)];
  mark();
}

function mark() {
  document.getElementById("clock").value = `${now.toFixed(1)} s`;
  charts.timeline.svg.setAttribute("aria-valuenow", now.toFixed(2));
  for (const chart of Object.values(charts)) chart.mark(now);
  data.fluents.forEach(({ spans }, row) => {
    const holds = spans.some(([start, end]) => start <= now && now < end);
    charts.fluents.labels[row].classList.toggle("quiet", !holds);
    charts.fluents.labels[row].classList.toggle("strong", holds);
  });
  const tips = arms.map((arm) => {
    const near = (rows) => rows[0][0] - SAMPLE_SLACK <= now && now <= rows.at(-1)[0] + SAMPLE_SLACK;
    const stroke = data.arms[arm].strokes.find(near);
    return stroke && (stroke.findLast(([time]) => time <= now) ?? stroke[0]);
  });
  for (const markTips of tipMarkers) markTips(tips);
}

function show(start, seconds) {
  const length = Math.min(Math.max(seconds, MIN_VIEW_SECONDS), whole);
  view.start = Math.min(Math.max(start, 0), whole - length);
  view.end = view.start + length;
  pan.hidden = zoomOut.disabled = length === whole;
  pan.max = whole - length;
  pan.value = view.start;
  draw();
}

function follow(time) {
  now = Math.min(Math.max(time, 0), data.seconds);
  const length = view.end - view.start;
  if (now < view.start || now > view.end) show(now - length / 10, length);
  else mark();
}

function seek(time) {
  follow(time);
  if (video) video.currentTime = now + SEEK_NUDGE;
}

function zoom(factor) {
  const length = (view.end - view.start) * factor;
  show(now - length / 2, length);
}

function playOrPause() {
  if (video.paused) video.play();
  else video.pause();
}

function loadVideo() {
  const text = atob(document.getElementById("mp4").textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  video.src = URL.createObjectURL(new Blob([bytes], { type: "video/mp4" }));
  const followPlayback = () => {
    follow(video.currentTime);
    if (!video.paused) requestAnimationFrame(followPlayback);
  };
  const [play, rate, enlarge] = ["play", "rate", "enlarge"].map((id) => document.getElementById(id));
  play.addEventListener("click", playOrPause);
  rate.addEventListener("change", () => (video.playbackRate = Number(rate.value)));
  enlarge.addEventListener("click", () => video.requestFullscreen());
  video.addEventListener("pause", () => (play.textContent = "Play"));
  video.addEventListener("play", () => {
    play.textContent = "Pause";
    followPlayback();
  });
  video.addEventListener("seeking", () => follow(video.currentTime));
}

show(0, whole);
if (video) loadVideo();
seek(data.firstFrame);

for (const [name, { svg }] of Object.entries(charts)) {
  svg.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    svg.setPointerCapture(event.pointerId);
    seek(charts[name].timeAt(event.clientX));
  });
  svg.addEventListener("pointermove", (event) => {
    if (svg.hasPointerCapture(event.pointerId)) seek(charts[name].timeAt(event.clientX));
  });
}
charts.timeline.svg.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) seek(now + step * (event.shiftKey ? 1 : 0.1));
  else if (event.key === " " && video) playOrPause();
  else return;
  event.preventDefault();
});
for (const button of document.querySelectorAll("[data-time]")) {
  button.addEventListener("click", () => seek(Number(button.dataset.time)));
}
zoomIn.addEventListener("click", () => zoom(1 / 3));
zoomOut.addEventListener("click", () => zoom(3.0001));
pan.addEventListener("input", () => show(pan.valueAsNumber, view.end - view.start));
window.addEventListener("resize", draw);
window.matchMedia("print").addEventListener("change", draw);
