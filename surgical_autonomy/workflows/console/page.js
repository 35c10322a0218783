// Asks for the state ten times a second while the page is visible. All text goes in as text.
const PERIOD_MS = 100;
const PATIENCE_MS = 2000;
const MAIN = ["start", "step", "pause", "abort"];
const BEGINS = ["start", "step"];
const STOPS = ["pause", "abort"];

const $ = (selector) => document.querySelector(selector);
const drawn = new Map();
let latest = null;
let answeredAt = null;

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

// Redraws only on a change, so that text can be selected and a click is never lost.
function fill(selector, data, children) {
  const key = JSON.stringify(data);
  if (drawn.get(selector) === key) return false;
  drawn.set(selector, key);
  $(selector).replaceChildren(...(children ? children(data) : [data]));
  return true;
}

function showAge(id, part) {
  $(id).classList.toggle("stale", Boolean(part?.stale));
  const note = part?.stale ? `stale for ${Math.round(part.age)} s` : "";
  fill(`${id} h2 small`, part ? note : "nothing received yet");
}

function showTask({ task, about }) {
  $("#robot").classList.toggle("real", about.real);
  fill("#robot", about.real ? "REAL ROBOT" : "simulated");
  fill("#about", `${about.robot} in ${about.namespace}, at ${Math.round(100 * about.speed)}% speed`);
  let [state, reason] = ["waiting", "no word from the planner yet"];
  if (task?.stale) {
    const silence = `no word from the planner for ${Math.round(task.age)} s`;
    [state, reason] = ["unknown", `${silence}; the task was ${task.state}`];
  } else if (task) {
    const doing = task.running.filter((action) => !task.reason.includes(action)).join(" and ");
    const why = task.reason === task.state ? "" : task.reason;
    [state, reason] = [task.state, [why, task.state === "running" && doing].filter(Boolean).join(": ")];
  } else if (about.mode === "observe") {
    [state, reason] = ["observing", "no node of this launch can move an arm"];
  }
  showState(state, reason);
  const counts = task ? { actions: task.actions_done, handovers: task.handovers, replans: task.replans } : {};
  fill("#counts", counts, () => Object.entries(counts).flatMap(([name, n]) => [make("b", "", n), name]));
}

function showState(state, reason) {
  $("#state").className = `badge ${state}`;
  fill("#state", state);
  fill("#reason", reason);
  document.title = `${state} · Peg transfer`;
}

function showCommands({ commands, task }) {
  const buttons = (names) => names.map((name) => {
    const { label, hint } = commands[name];
    return Object.assign(make("button", "", label), { name, title: hint, onclick: () => press(name) });
  });
  const names = Object.keys(commands);
  fill("#main-commands", names.filter((name) => MAIN.includes(name)), buttons);
  fill("#other-commands", names.filter((name) => !MAIN.includes(name)), buttons);
  const mayBegin = task && !task.stale && ["waiting", "paused"].includes(task.state);
  enable((name) => mayBegin || !BEGINS.includes(name));
}

function enable(allowed) {
  for (const button of document.querySelectorAll("header button")) button.disabled = !allowed(button.name);
}

function press(name) {
  const { launch, commands: { [name]: { label, question } } } = latest;
  if (!question) return send(name, label, launch);
  fill("#question", question);
  fill("#confirm", label);
  $("#confirm").onclick = () => {
    $("dialog").close();
    send(name, label, launch);
  };
  $("dialog").showModal();
}

async function send(name, label, launch) {
  let problem = "";
  $("#refusal").hidden = true;
  try {
    const options = { method: "POST", headers: { "X-Launch": launch }, signal: AbortSignal.timeout(5000) };
    const reply = await fetch(`command/${name}`, options);
    const { accepted, message } = reply.ok ? await reply.json() : { message: `was refused: ${await reply.text()}` };
    if (!accepted) problem = `${label} ${message}`;
  } catch {
    problem = `${label} was not confirmed: the console node did not answer`;
  }
  if (problem) Object.assign($("#refusal"), { textContent: problem, hidden: false });
}

function showFrame(frame) {
  const image = $("#frame img");
  if (frame && image.complete && drawn.get(image) !== frame.time) {
    drawn.set(image, frame.time);
    image.src = `frame.jpg?${frame.time}`;
  }
  image.hidden = !frame;
  showAge("#frame", frame);
}

function showFluents(fluents) {
  const groupOf = (text) => (text.startsWith("reachable(") ? "reach" : text.match(/\((psm\d)/)?.[1] ?? "rings");
  fill("#fluents dl", fluents?.true ?? [], (all) => ["rings", "psm1", "psm2", "reach"].flatMap((group) => {
    const chips = all.filter((text) => groupOf(text) === group).map((text) => make("code", "", text));
    if (group !== "reach") return [make("dt", "", group), make("dd", "", ...chips)];
    const reached = (arm) => all.flatMap((text) => {
      const [, kind, name] = text.match(`^reachable\\(${arm},(\\w+),(\\w+)`) ?? [];
      return kind ? [kind === "ring" ? `${name} ring` : name] : [];
    });
    const lines = ["psm1", "psm2"].map((arm) => make("div", "", `${arm}: ${reached(arm).join(", ")}`));
    return [make("dt", "", "reachable"), make("dd", "reach", ...lines)];
  }));
  showAge("#fluents", fluents);
}

function showPlan({ plan, task }) {
  const steps = plan?.steps ?? [];
  const actions = steps.flatMap(Object.values);
  const done = actions.filter(({ state }) => state === "succeeded").length;
  $("#plan").classList.toggle("stale", Boolean(task?.stale));
  fill("#plan h2 small", plan ? `${done} of ${actions.length} actions done` : "none yet");
  Object.assign($("#plan progress"), { max: actions.length || 1, value: done });
  fill("#why", plan ? `Planned because ${plan.reason}.` : "");
  const next = actions.find(({ action, state }) => state === "pending" && task?.reason === `next: ${action}`);
  if (next) next.state = "next";
  const cell = (each) => Object.assign(make("td", each?.state ?? "", each?.action ?? ""), { title: each?.state ?? "" });
  const row = (step, index) => make("tr", "", make("th", "", index + 1), cell(step.psm1), cell(step.psm2));
  if (fill("#plan tbody", steps, () => steps.map(row))) {
    const [current, box] = [$("#plan td.running, #plan td.next"), $("#plan .scroll")];
    if (current && !box.matches(":hover")) box.scrollTop = current.offsetTop - box.clientHeight / 3;
  }
}

function item([kind, name, detail, remedy]) {
  const notes = [make("small", "", detail), ...(remedy ? [make("small", "remedy", remedy)] : [])];
  return make("li", kind, make("div", "", name, ...notes));
}

function showHealth({ nodes, preflight }) {
  const rows = Object.entries(nodes).map(([name, node]) => {
    if (!node) return ["warning", name, "not heard from yet"];
    if (node.stale) return ["bad", name, `silent for ${Math.round(node.age)} s`];
    const figures = Object.entries(node.figures).map((pair) => pair.join(": ")).join("; ");
    return node.fine ? ["", name, figures] : ["warning", name, node.message];
  });
  fill("#nodes ul", rows, () => rows.map(item));
  fill("#nodes h2 small", `${rows.filter(([kind]) => !kind).length} of ${rows.length} ready`);

  const checks = (passed) => (preflight?.checks ?? [])
    .filter((check) => check.passed === passed)
    .map(({ name, detail, remedy }) => [passed ? "" : "bad", name, detail, passed ? "" : remedy]);
  const [passed, failed] = [checks(true), checks(false)];
  $("#preflight").hidden = !preflight;
  $("#preflight").classList.toggle("stale", Boolean(nodes.preflight?.stale));
  fill("#preflight h2 small", nodes.preflight?.stale ? "stale" : failed.length ? `${failed.length} failed` : "passed");
  fill("#failed", failed, () => failed.map(item));
  fill("#passed", passed, () => passed.map(item));
  fill("#preflight summary", `${passed.length} passed`);
}

function showScores(part) {
  const bar = (value) => Object.assign(make("progress", ""), { value: value ?? 0 });
  const line = (name, middle, value) => [make("span", "", name), middle, make("span", "quiet", value?.toFixed(2) ?? "")];
  fill("#scores .content", part && [part.scores, part.surprise], () => (!part ? [] : [
    ...Object.entries(part.scores).flatMap(([name, value]) => line(name, bar(value), value)),
    ...line("surprise", make("span", ""), part.surprise),
  ]));
  showAge("#scores", part);
}

function show(state) {
  if (latest && latest.launch !== state.launch) {
    $("dialog").close();
    $("#refusal").hidden = true;
  }
  [latest, answeredAt] = [state, new Date()];
  document.body.classList.remove("gone");
  $("#gone").hidden = true;
  showTask(state);
  showCommands(state);
  showFrame(state.frame);
  showFluents(state.fluents);
  showPlan(state);
  showHealth(state);
  showScores(state.scores);
  fill("#events dl", state.events, (events) => events.flatMap(({ time, text, bad }) => [
    make("dt", "", time), make("dd", bad ? "bad" : "", text),
  ]));
}

function showGone() {
  document.body.classList.add("gone");
  const since = answeredAt ? ` since ${answeredAt.toLocaleTimeString()}` : "";
  const task = latest?.task;
  const ended = ["succeeded", "failed", "aborted"].includes(task?.state);
  const warning = ended ? "The task had ended." : "The arms may still be moving.";
  fill("#gone", `The console node has not answered${since}, so nothing on this page is live. ${warning}`);
  $("#gone").hidden = false;
  if (!ended) showState("unknown", task ? `the task was ${task.state}` : "");
  // A stop is always worth trying.
  enable((name) => STOPS.includes(name));
}

$("#cancel").onclick = () => $("dialog").close();
for (;;) {
  if (document.hidden) {
    // What is on the page grows old, and must not look live when it is shown again.
    document.body.classList.add("gone");
    document.title = "Peg transfer";
    enable((name) => STOPS.includes(name));
    await new Promise((shown) => document.addEventListener("visibilitychange", shown, { once: true }));
  }
  await fetch("state", { signal: AbortSignal.timeout(PATIENCE_MS) })
    .then((reply) => reply.json())
    .then(show)
    .catch(showGone);
  await new Promise((done) => setTimeout(done, PERIOD_MS));
}
