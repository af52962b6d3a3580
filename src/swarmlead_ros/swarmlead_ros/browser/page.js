// Runs once the page is up, with `link`, `sources`, `hull_drop` and the three plots from page.py.
// Words from the robots only ever go into textContent or onto the canvas.
const $ = (id) => document.getElementById(id);
const percent = (chance) => `${chance > 0 && chance < 0.095 ? +(100 * chance).toFixed(1) : Math.round(100 * chance)}%`;
const write = (node, text) => node.textContent !== text && (node.textContent = text);
const press = (group, value) => [...group.children].forEach((b) => (b.ariaPressed = b.value === value));
const HALF_ANGLE = 0.36, REACH_PIXELS = 30, SMALL_FLEET = 16, MOST_LABELS = 24, LOST_MS = 3000;

let panel, robots, pointer, orders = 0, listed = [];
let drawnAt = performance.now(), waiting = false, noticed, refusal, noticeTimer;

function order(what, details) {
  link.order = JSON.stringify({ number: ++orders, do: what, ...details });
}

// Giving a robot the hint that it has takes the hint back.
function hint(row, leads) {
  const verdict = panel.hints[row] === leads ? null : leads;
  order("hint", { robot: robots.id[row], leads: verdict, reliability: +$("reliability").value });
}

const pixelsPerMetre = () => close_up.inner_width / (close_up.x_range.end - close_up.x_range.start);

function nearest(place) {
  let found, least = REACH_PIXELS / pixelsPerMetre();
  robots.x.forEach((x, row) => {
    const distance = Math.hypot(x - place.x, robots.y[row] - place.y);
    if (distance < least) [found, least] = [row, distance];
  });
  return found;
}

const at = (rows) => ({ x: rows.map((row) => robots.x[row]), y: rows.map((row) => robots.y[row]) });

function drawRobots() {
  const { x, y, heading } = robots;
  const length = Math.min(Math.max(140 / Math.sqrt(x.length), 9), 24) / pixelsPerMetre();
  sources.robots.data = {
    ...robots,
    length: x.map(() => length),
    nose_x: x.map((value, row) => value + 0.6 * length * Math.cos(heading[row])),
    nose_y: y.map((value, row) => value + 0.6 * length * Math.sin(heading[row])),
    left: heading.map((angle) => angle + Math.PI - HALF_ANGLE),
    right: heading.map((angle) => angle + Math.PI + HALF_ANGLE),
    shade: robots[$("shade").value],
  };
  const causes = new Map(panel.troubles);
  const troubled = [...panel.names.keys()].filter((row) => causes.has(panel.names[row]));
  const pointed = [pointer && nearest(pointer)].filter((row) => row !== undefined);
  const hinted = Object.keys(panel.hints).map(Number);
  sources.named.data = at(panel.named);
  sources.truth.data = at(($("reveal").checked && panel.truth) || []);
  sources.troubled.data = at(troubled);
  sources.picked.data = at([...pointed, ...hinted]);
  const everyone = panel.names.length <= SMALL_FLEET ? panel.names.keys() : [];
  drawLabels(new Set([...pointed, ...panel.named, ...hinted, ...troubled, ...everyone]), (row) => {
    const words = [panel.names[row]], detailed = pointed.includes(row);
    if (detailed || panel.named.includes(row)) words.push(percent(robots.leader[row] || 0));
    if (row in panel.hints) words.push(panel.hints[row] ? "hint: leads" : "hint: does not lead");
    if (detailed) words.push(causes.get(panel.names[row]) ?? "healthy");
    return words.join(" · ");
  });
}

// A label goes above its robot, or below or higher up if that place is taken, or nowhere.
function drawLabels(rows, textOf) {
  const scale = pixelsPerMetre(), placed = [], hulls = sources.hull_labels.data;
  const box = (text, x, y) => ({ text, x: x * scale, y: -y * scale, half: 4 * text.length });
  const fixed = (hulls.text ?? []).map((text, n) => ({ ...box(text, hulls.x[n], hulls.y[n]), offset: hull_drop }));
  for (const row of [...rows].slice(0, MOST_LABELS)) {
    const { text, x, y, half } = box(textOf(row), robots.x[row], robots.y[row]);
    const clashes = (offset) => (other) =>
      Math.abs(other.x - x) < other.half + half && Math.abs(other.y + other.offset - y - offset) < 18;
    const offset = [-32, 32, -52].find((offset) => ![...fixed, ...placed].some(clashes(offset)));
    if (offset) placed.push({ row, text, x, y, half, offset });
  }
  const column = (key) => placed.map((label) => label[key]);
  sources.labels.data = { ...at(column("row")), text: column("text"), offset: column("offset") };
}

// Gives a list `count` children, keeping those it has, so that a click is never lost to a redraw.
function resize(list, count, make) {
  while (list.children.length > count) list.lastChild.remove();
  while (list.children.length < count) list.append(make());
  return [...list.children];
}

function drawRanking() {
  // Rows hold still under the pointer, so that a hint goes to the robot that was aimed at.
  if (!$("ranking").matches(":hover")) {
    const rows = new Set([...panel.ranking, ...Object.keys(panel.hints).map(Number)]);
    listed = [...rows].map((row) => robots.id[row]);
  }
  const items = resize($("ranking"), listed.length, () => $("rank").content.firstElementChild.cloneNode(true));
  items.forEach((item, place) => {
    const row = robots.id.indexOf(listed[place]), part = (name) => item.querySelector(name);
    const chance = robots.leader[row] || 0, colour = panel.colours[row] ?? "";
    item.dataset.row = row;
    write(part(".name"), (part(".name").title = panel.names[row] ?? "(gone)"));
    write(part(".chance"), percent(chance));
    part(".swatch").style.background = colour;
    Object.assign(part(".bar div").style, { width: percent(chance), background: colour });
    part(".named").hidden = !panel.named.includes(row);
    part(".truth").hidden = !($("reveal").checked && panel.truth?.includes(row));
    press(part(".choice"), { true: "leads", false: "follows" }[panel.hints[row]]);
  });
  write($("reason"), panel.reason);
}

function drawHealth() {
  const unwell = new Set(panel.troubles.map(([name]) => name));
  const well = panel.names.filter((name) => !unwell.has(name)), total = well.length + unwell.size;
  const lines = panel.troubles.slice(0, 50).map(([name, cause]) => [`✕ ${name}: ${cause}`, "unwell"]);
  if (total <= SMALL_FLEET) lines.push(...well.map((name) => [`✓ ${name}`, ""]));
  resize($("health"), lines.length, () => document.createElement("li")).forEach((item, place) => {
    write(item, lines[place][0]);
    item.className = lines[place][1];
  });
  write($("well"), panel.stale.swarm ? "unknown" : `${well.length} of ${total} robots healthy`);
}

function drawPanel() {
  const { fleet, simulator, cluster, names } = panel;
  write($("state"), panel.state[0]);
  $("state").dataset.tone = panel.state[1];
  write($("summary"), `${names.length.toLocaleString("en")} robots · ${panel.seconds.toFixed(1)} s`);
  write(document.querySelector("title"), `swarmlead ${panel.namespace.slice(1)}`);
  for (const part of document.querySelectorAll("[data-needs]"))
    part.classList.toggle("stale", panel.stale[part.dataset.needs]);
  $("goal").hidden = $("stop").hidden = $("overview-pane").hidden = !fleet;
  $("arm").hidden = !fleet || fleet.armed;
  if (fleet) {
    write($("reached"), ($("reached-bar").style.width = `${Math.round(fleet.percent_reached)}%`));
    write($("closest"), fleet.arena && fleet.closest_approach ? `closest approach ${fleet.closest_approach.toFixed(2)} m` : "");
  }
  $("simulator").hidden = !simulator;
  write($("pause"), simulator?.paused ? "Resume" : "Pause");
  press($("speeds"), `${simulator?.speed}`);
  $("truth-switch").hidden = !panel.truth;
  write($("ramp-top"), percent($("shade").value === "leader" ? 1 : cluster.top));
  write($("cluster"), `Likeliest cluster: ${cluster.members} of ${names.length} robots, ${percent(cluster.probability)}`);
  if (noticed !== undefined && noticed !== panel.notice.number) tell(panel.notice.text, panel.notice.failed);
  else if (noticed !== undefined && fleet?.refusal && fleet.refusal !== refusal) tell(fleet.refusal, true);
  [noticed, refusal] = [panel.notice.number, fleet?.refusal];
}

function tell(text, failed) {
  Object.assign($("notice"), { textContent: text, className: failed ? "failed" : "", hidden: false });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => ($("notice").hidden = true), failed ? 15000 : 2000);
}

link.properties.picture.change.connect(() => {
  const { robots: newest, ...layers } = link.picture.layers;
  [panel, robots] = [JSON.parse(link.picture.panel), newest];
  for (const [name, layer] of Object.entries(layers)) sources[name].data = layer;
  const seconds = layers.cluster_chance?.x;
  if (seconds) chart.x_range.setv({ start: seconds[0], end: Math.max(seconds.at(-1), seconds[0] + 10) });
  [drawRobots, drawRanking, drawHealth, drawPanel].forEach((draw) => draw());
  waiting = true;
  // A hidden tab gets no animation frames, so it confirms nothing and is sent nothing.
  requestAnimationFrame(() => ([link.drawn, drawnAt, waiting] = [link.picture.number, performance.now(), false]));
});

setInterval(() => {
  const lost = !waiting && performance.now() - drawnAt > LOST_MS;
  $("lost").hidden = !document.body.classList.toggle("lost", lost);
}, 500);

const onButton = (id, act) => ($(id).onclick = (event) => event.target.value && act(event.target));
onButton("speeds", (button) => order("speed", { speed: +button.value }));
onButton("ranking", (button) => {
  const row = +button.closest("li").dataset.row;
  if (row >= 0) hint(row, button.value === "leads");
});
$("stop").onclick = () => order("stop");
$("arm").onclick = () => order("arm");
$("pause").onclick = () => order(panel.simulator.paused ? "resume" : "pause");
$("fit").onclick = () => [overview, close_up].forEach((plane) => plane.reset.emit());
addEventListener("keydown", (event) => event.key === "Escape" && panel?.fleet && order("stop"));
addEventListener("close_up:mousemove", (event) => (pointer = event.detail));
addEventListener("close_up:mouseleave", () => (pointer = undefined));
addEventListener("close_up:tap", ({ detail: place }) => {
  const row = panel && nearest(place);
  if (row !== undefined) hint(row, !place.modifiers.shift);
});
addEventListener("overview:tap", ({ detail: { x, y } }) => {
  const within = (range, value) => range.start <= value && value <= range.end;
  if (panel && !panel.stale.swarm && within(overview.x_range, x) && within(overview.y_range, y))
    order("goal", { place: [x, y] });
});
link.drawn = 0;
