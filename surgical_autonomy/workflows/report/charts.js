"use strict";
// Draws the charts for a view: the stretch of time from `view.start` to `view.end`.

const data = JSON.parse(document.getElementById("data").textContent);
const arms = Object.keys(data.arms);
const LETTER_WIDTH = 6.2;
const RIGHT_MARGIN = 12;

function add(parent, tag, attributes, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

function polylines(strokes, view, point) {
  const inView = ([time]) => time >= view.start && time <= view.end;
  const lines = strokes.map((rows) => rows.filter(inView).map(point).join("L"));
  return lines.filter(Boolean).map((line) => "M" + line).join("");
}

// A chart with time along x, and labels in a margin on the left.
class TimeChart {
  constructor(svg, view, left, height) {
    Object.assign(this, { svg, view, left, height, width: Math.max(svg.clientWidth, 480) });
    this.right = this.width - RIGHT_MARGIN;
    svg.replaceChildren();
    svg.setAttribute("viewBox", `0 0 ${this.width} ${height}`);
    const least = ((view.end - view.start) * 70) / (this.right - left);
    const step = least > 30 ? 60 * Math.ceil(roundStep(least / 60)) : roundStep(least);
    for (let tick = Math.ceil(view.start / step); tick * step <= view.end; tick++) {
      const time = Number((tick * step).toFixed(3));
      const x = this.x(time);
      add(svg, "path", { d: `M${x},15V${height}`, class: "grid" });
      add(svg, "text", { x, y: 10, class: "middle quiet" }, step >= 60 ? `${time / 60} min` : `${time} s`);
    }
  }

  x(time) {
    const { start, end } = this.view;
    const share = (Math.min(Math.max(time, start), end) - start) / (end - start);
    return this.left + share * (this.right - this.left);
  }

  timeAt(clientX) {
    const box = this.svg.getBoundingClientRect();
    const x = ((clientX - box.left) * this.width) / box.width;
    const share = Math.min(Math.max((x - this.left) / (this.right - this.left), 0), 1);
    return this.view.start + share * (this.view.end - this.view.start);
  }

  shows([start, end]) {
    return end >= this.view.start && start <= this.view.end;
  }

  label(y, text, kind = "") {
    return add(this.svg, "text", { x: this.left - 8, y: y + 4, class: `end ${kind}` }, text);
  }

  // The bar carries the first of `texts` that fits.
  bar(span, y, height, kind, texts, tip) {
    if (!this.shows(span)) return;
    const x = this.x(span[0]);
    const width = Math.max(this.x(span[1]) - x, 1);
    const rect = add(this.svg, "rect", { x, y, width, height, class: `${kind} ${width > 4 ? "bar" : ""}` });
    add(rect, "title", {}, `${tip}\n${span[0].toFixed(2)} to ${span[1].toFixed(2)} s`);
    const text = texts.find((each) => each.length * LETTER_WIDTH + 2 < width);
    if (text) add(this.svg, "text", { x: x + width / 2, y: y + height / 2 + 4, class: "middle" }, text);
  }

  // One path for any number of spans, joined where they are under a pixel apart.
  strip(spans, y, height, kind) {
    const runs = [];
    for (const span of spans.filter((each) => this.shows(each))) {
      const [from, to] = span.map((time) => this.x(time));
      if (runs.length && from - runs.at(-1)[1] < 0.5) runs.at(-1)[1] = to;
      else runs.push([from, to]);
    }
    const boxes = runs.map(([from, to]) => `M${from},${y}H${Math.max(to, from + 1)}v${height}H${from}z`);
    return add(this.svg, "path", { d: boxes.join(""), class: kind });
  }

  addPlayhead() {
    this.playhead = add(this.svg, "path", { class: "playhead" });
  }

  mark(time) {
    this.playhead.setAttribute("d", this.shows([time, time]) ? `M${this.x(time)},13V${this.height}` : "");
  }
}

function drawTimeline(view) {
  const labelsTop = data.states.length || data.actions.length ? 132 : 22;
  const speedTop = labelsTop + 12 + (data.labels.length ? 72 : 0);
  const chart = new TimeChart(document.getElementById("timeline"), view, 56, speedTop + 96);
  if (labelsTop > 22) drawTask(chart);
  if (data.labels.length) drawActions(chart, labelsTop, data.labels);
  drawSpeeds(chart, speedTop, 90);
  chart.addPlayhead();
  return chart;
}

function drawTask(chart) {
  chart.label(43, "Task", "strong");
  for (const { span, state, reason } of data.states) {
    const tip = state === reason ? state : `${state}: ${reason}`;
    chart.bar(span, 34, 18, state, [tip, state], tip);
  }
  for (const { span, kind, reason } of data.events) {
    if (kind === "failure" || !chart.shows(span)) continue;
    const shape = kind.endsWith("plan") ? "l-6,-11h12z" : "l-6,-7l6,-7l6,7z";
    const marker = add(chart.svg, "path", { d: `M${chart.x(span[0])},33${shape}`, class: `event ${kind}` });
    add(marker, "title", {}, `${kind}: ${reason}`);
  }
  drawActions(chart, 60, data.actions);
}

function drawActions(chart, top, actions) {
  arms.forEach((arm, lane) => {
    const y = top + 36 * lane;
    chart.label(y + 15, arm.toUpperCase(), "strong");
    for (const { span, action, outcome, reason, confidence, doubtful } of actions.filter((each) => each.arm === arm)) {
      const [name, , ...target] = action.split(/[(,)]/).filter(Boolean);
      const short = [name, ...target.slice(-1)];
      const texts = [[name, ...target].join(" "), short.join(" "), short.at(name === "move" ? -1 : 0), name[0]];
      const kind = outcome === "succeeded" ? name : "stopped";
      const note = reason ? `: ${reason}` : confidence == null ? "" : `, confidence ${confidence}`;
      const shown = doubtful ? [...texts.map((text) => `${text}?`), "?"] : texts;
      chart.bar(span, y, 30, `action ${kind}${doubtful ? " doubtful" : ""}`, shown, `${action} ${outcome}${note}`);
    }
  });
}

function drawSpeeds(chart, top, height) {
  const fastest = Math.max(...arms.map((arm) => data.arms[arm].peak), 4);
  const step = roundStep(fastest / 4);
  const peak = step * Math.ceil(fastest / step);
  const y = (speed) => top + height * (1 - speed / peak);
  for (let tick = 0; tick * step <= peak; tick++) {
    add(chart.svg, "path", { d: `M${chart.left},${y(tick * step)}H${chart.right}`, class: "grid" });
    chart.label(y(tick * step), tick * step, "quiet");
  }
  const turned = `translate(12,${top + height / 2}) rotate(-90)`;
  add(chart.svg, "text", { transform: turned, class: "middle strong" }, "Speed, mm/s");
  for (const arm of arms) {
    const d = polylines(data.arms[arm].strokes, chart.view, (row) => [chart.x(row[0]), y(row[4])]);
    add(chart.svg, "path", { d, class: `trace ${arm}` });
  }
}

function drawFluents(view) {
  const [top, pitch] = [18, 14];
  const left = 12 + LETTER_WIDTH * Math.max(...data.fluents.map(({ name }) => name.length));
  const height = top + pitch * data.fluents.length;
  const chart = new TimeChart(document.getElementById("fluents"), view, left, height);
  const edges = [0, ...data.perceived.flat(), data.seconds];
  const gaps = edges.flatMap((time, i) => (i % 2 && time > edges[i - 1] ? [[edges[i - 1], time]] : []));
  add(chart.strip(gaps, top, height - top, "unknown"), "title", {}, "No fluents came");
  chart.labels = data.fluents.map(({ name, spans }, row) => {
    const y = top + pitch * row;
    add(chart.svg, "path", { d: `M${left},${y + 5}H${chart.right}`, class: "grid" });
    const arm = arms.find((each) => name.includes(`(${each}`)) ?? "";
    add(chart.strip(spans, y, 10, `holds ${arm}`), "title", {}, name);
    return chart.label(y + 5, name);
  });
  chart.addPlayhead();
  return chart;
}

// A row for each activity's score, from 0 to 1, and one for the surprise, from 0 to its peak.
function drawActivities(view) {
  const { names, strokes } = data.activities;
  const [top, pitch, labels] = [18, 26, [...names, "surprise"]];
  const left = Math.max(56, 12 + LETTER_WIDTH * Math.max(...labels.map((name) => name.length)));
  const chart = new TimeChart(document.getElementById("activities"), view, left, top + pitch * labels.length);
  const peak = strokes.flat().reduce((most, row) => Math.max(most, row.at(-1)), 1);
  labels.forEach((name, index) => {
    const floor = top + pitch * (index + 1) - 3;
    const scale = (pitch - 6) / (index < names.length ? 1 : peak);
    add(chart.svg, "path", { d: `M${left},${floor}H${chart.right}`, class: "grid" });
    const d = polylines(strokes, view, (row) => [chart.x(row[0]), floor - scale * row[index + 1]]);
    add(chart.svg, "path", { d, class: "trace scale" });
    chart.label(floor - pitch / 3, name);
  });
  chart.addPlayhead();
  return chart;
}

// Draws the board and the paths in millimetres, with x across. Returns what moves the tips' dots.
function drawPaths(id, view, fromAbove) {
  const { size, pegs, peg_size: peg } = data.board;
  const up = fromAbove ? 2 : 3;
  const [halfWidth, halfDepth] = size.map((side) => 500 * side);
  const [bottom, top] = fromAbove ? [-halfDepth, halfDepth] : [-4, 0];
  const box = { left: -halfWidth, right: halfWidth, bottom, top: Math.max(top, 1000 * peg.height) };
  for (const row of arms.flatMap((arm) => data.arms[arm].strokes.flat())) {
    [box.left, box.right] = [Math.min(box.left, row[1]), Math.max(box.right, row[1])];
    [box.bottom, box.top] = [Math.min(box.bottom, row[up]), Math.max(box.top, row[up])];
  }
  const svg = document.getElementById(id);
  const width = box.right - box.left;
  const unit = width / 50;
  svg.replaceChildren();
  svg.setAttribute("viewBox", [box.left - unit, -box.top - unit, width + 2 * unit, box.top - box.bottom + 6 * unit]);
  add(svg, "rect", { x: -halfWidth, y: -top, width: 2 * halfWidth, height: top - bottom, class: "board" });
  for (const [name, { at, colour }] of Object.entries(pegs)) {
    const [x, y, r, height] = [...at, peg.diameter / 2, peg.height].map((metres) => 1000 * metres);
    const shape = fromAbove
      ? add(svg, "circle", { cx: x, cy: -y, r: 1.3 * r, fill: `rgb(${colour})` })
      : add(svg, "rect", { x: x - r, y: -height, width: 2 * r, height, fill: "#c9ced4" });
    add(shape, "title", {}, `peg ${name}`);
  }
  const [scale, y] = [roundStep(width / 8), 3 * unit - box.bottom];
  add(svg, "path", { d: `M${box.left},${y}h${scale}`, class: "trace scale" });
  const caption = add(svg, "text", { x: box.left + scale + unit, y: y + unit, class: "quiet" }, `${scale} mm`);
  caption.style.fontSize = `${2.6 * unit}px`;
  for (const arm of arms) {
    const d = polylines(data.arms[arm].strokes, view, (row) => [row[1], -row[up]]);
    add(svg, "path", { d, class: `trace ${arm}` });
  }
  const dots = arms.map((arm) => add(svg, "circle", { class: `tip ${arm}` }));
  return (rows) => rows.forEach((row, i) => {
    const place = row ? { cx: row[1], cy: -row[up], r: 1.2 * unit } : { r: 0 };
    for (const [name, value] of Object.entries(place)) dots[i].setAttribute(name, value);
  });
}
