"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const [LEAD, FOLLOW, GREEN, RULE] = ["#d55e00", "#0072b2", "#009e73", "#d9dee5"];
const [UNSEEN, MARGIN, RANKED, TIMELINE_ROWS, TRAIL, FRAMES_A_SECOND] = [255, 110, 500, 8, 30, 30];
const byId = (id) => document.getElementById(id);
let trial, picked, position = 0, playing = true;

// Text from the recording only ever becomes textContent.
function add(parent, tag, attributes = {}, text = "") {
  const child = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return parent.appendChild(child);
}

function emptied(id, height) {
  byId(id).replaceChildren();
  if (height) byId(id).setAttribute("height", height);
  return byId(id);
}

const unpacked = (text, Type) => new Type(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
const quantile = (values, share) => Float64Array.from(values).sort()[Math.round(share * (values.length - 1))];
const brief = (value) => String(+value.toPrecision(3));
const nameOf = (agent) => (trial.ids[agent].length > 13 ? `…${trial.ids[agent].slice(-12)}` : trial.ids[agent]);
const shade = (percent) => `color-mix(in srgb, ${LEAD} ${percent}%, #eef4f9)`;
const plotWidth = (svg) => Math.max(svg.clientWidth - MARGIN - 20, 60);
const chanceOf = (period, agent) => trial.chances[period * trial.ids.length + agent];

function roundNumber(most) {
  const power = 10 ** Math.floor(Math.log10(most));
  return power * [5, 2, 1].find((digit) => digit * power <= most * 1.0001);
}

function axis(svg, x, low, high, y, label) {
  const step = roundNumber(((high - low) * 130) / (x(high) - x(low)));
  for (let tick = Math.ceil(low / step); tick * step <= high; tick++) {
    add(svg, "line", { x1: x(tick * step), x2: x(tick * step), y1: y, y2: y + 5, stroke: "#888" });
    add(svg, "text", { x: x(tick * step), y: y + 15, "text-anchor": "middle" }, +(tick * step).toPrecision(13));
  }
  add(svg, "text", { x: 0, y: y + 15 }, label);
}

// A chart on the recording's clock, with a cursor that follows the playback.
function timeChart(id, height, draw) {
  const svg = emptied(id, height + 26), [start, end] = [trial.edges[0], trial.edges.at(-1)];
  const width = plotWidth(svg), x = (time) => MARGIN + (width * (time - start)) / (end - start);
  draw(svg, x);
  axis(svg, x, start, end, height, trial.timeUnit);
  const cursor = add(svg, "line", { y2: height, stroke: "black" });
  trial.cursors.push((time) => cursor.setAttribute("transform", `translate(${x(time)})`));
  svg.onclick = (event) => {
    const at = event.clientX - svg.getBoundingClientRect().left;
    seek(Math.max(trial.playback.times.findLastIndex((time) => x(time) <= at), 0));
  };
}

function drawTimeline() {
  const ranked = trial.ranking.map(([agent]) => agent), leaders = trial.spells.flatMap((spell) => spell[2]);
  const rows = Math.min(Math.max(new Set(leaders).size + 2, TIMELINE_ROWS), 30);
  const agents = [...new Set([...leaders, ...ranked])].slice(0, rows);
  if (picked !== undefined && !agents.includes(picked)) agents.push(picked);
  timeChart("timeline", 22 * agents.length, (svg, x) => agents.forEach((agent, row) => {
    const bar = (from, to, look) => add(svg, "rect", { x: x(from), width: x(to) - x(from), y: 22 * row + 1, height: 18, ...look });
    add(svg, "text", { y: 22 * row + 11 }, nameOf(agent));
    trial.edges.slice(1).forEach((end, period) => {
      const chance = chanceOf(period, agent), fill = chance === UNSEEN ? "#bbb" : shade(chance);
      const cell = bar(trial.edges[period], end, { fill, "shape-rendering": "crispEdges" });
      add(cell, "title", {}, chance === UNSEEN ? "not seen enough" : `${chance}%`);
    });
    let since;
    trial.spells.forEach(([start, end, leading], spell) => {
      if (!leading.includes(agent)) return;
      since ??= start;
      if (trial.spells[spell + 1]?.[2].includes(agent)) return;
      bar(since, end, { fill: "none", stroke: "black", "stroke-width": 1.5 });
      since = undefined;
    });
  }));
}

function drawMeasures() {
  const { time, polarisation, milling, cohesion } = trial.measures;
  const widest = Math.max(...cohesion.filter(Number.isFinite), 1e-12);
  const panels = [
    [1, [[polarisation, FOLLOW, "polarisation"], [milling, GREEN, "milling"]]],
    [widest, [[cohesion, "#444", "cohesion", trial.unit]]],
  ];
  timeChart("measures", 180, (svg, x) => panels.forEach(([top, curves], panel) => {
    const y = (value) => 92 * panel + 86 - (76 * value) / top;
    for (const value of [0, top]) {
      add(svg, "line", { x1: MARGIN, x2: x(trial.edges.at(-1)), y1: y(value), y2: y(value), stroke: RULE });
      add(svg, "text", { x: MARGIN - 6, y: y(value), "text-anchor": "end" }, brief(value));
    }
    curves.forEach(([values, colour, label, unit], curve) => {
      const steps = [...values].map((value, k) =>
        Number.isFinite(value) ? `${Number.isFinite(values[k - 1]) ? "L" : "M"}${x(time[k])} ${y(value)}` : "");
      add(svg, "path", { d: steps.join(""), fill: "none", stroke: colour, "stroke-width": 1.5 });
      add(svg, "text", { y: y(top / 2) + 18 * curve - 9, style: `fill: ${colour}` }, label);
      if (unit) add(svg, "text", { y: y(top / 2) + 9, style: `fill: ${colour}` }, `(${unit})`);
    });
  }));
}

function drawGraph() {
  const { nodes, links } = trial.graph, pitch = Math.min(380 / nodes.length, 50);
  const svg = emptied("graph", links.length ? pitch * nodes.length + 30 : 1);
  byId("legend").textContent = links.length
    ? "An arrow points to an agent that repeats another's turns and changes of speed. The strongest are shown; point at one for its delay."
    : "No agent repeats another's turns or changes of speed at a steady delay.";
  if (!links.length) return;
  const latest = nodes.at(-1)[1] || 1, x = (lag) => MARGIN + (plotWidth(svg) * lag) / latest;
  const places = new Map(nodes.map(([agent, lag], row) => [agent, [x(lag), pitch * (row + 0.5)]]));
  const named = trial.ranking.slice(0, trial.named).map(([agent]) => agent);
  if (named.length && !named.some((agent) => places.has(agent))) {
    byId("legend").append(" Nobody copies the named leaders so directly.");
  }
  for (const [agent, [, y]] of places) {
    add(svg, "line", { x1: MARGIN, x2: x(latest), y1: y, y2: y, stroke: "#eef1f4" });
    add(svg, "text", { y }, nameOf(agent));
  }
  for (const [source, follower, delay, correlation] of links.toReversed()) {
    const [[x1, y1], [x2, y2]] = [places.get(source), places.get(follower)];
    const colour = named.includes(source) ? LEAD : "#7d8896", reach = Math.hypot(x2 - x1, y2 - y1);
    const transform = `translate(${x2} ${y2}) rotate(${(Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI})`;
    const arrow = add(svg, "g", { transform, opacity: 0.8 }), d = `M${-reach} 0Q${-reach / 2} ${reach / 4} -12 6`;
    add(arrow, "path", { d, fill: "none", stroke: colour, "stroke-width": 0.5 + 1.5 * correlation });
    add(arrow, "path", { d: "M-6 0l-9 -4v8z", transform: "rotate(-26)", fill: colour });
    add(arrow, "title", {}, `${trial.ids[follower]} follows ${trial.ids[source]} after ${delay} (correlation ${correlation})`);
  }
  for (const [agent, [cx, cy]] of places) add(svg, "circle", { cx, cy, r: 6, fill: named.includes(agent) ? LEAD : FOLLOW });
  axis(svg, x, 0, latest, pitch * nodes.length, `lag (${trial.timeUnit})`);
}

function meter(parent, tag, label, share, figure, lit) {
  const row = add(parent, tag, { class: lit ? "meter lit" : "meter" });
  add(row, "span", { title: label }, label);
  add(row, "i", { style: `width: ${100 * share}%` });
  add(row, "span", {}, figure);
  return row;
}

function listFindings() {
  const ranking = emptied("ranking"), why = emptied("why");
  trial.ranking.slice(0, RANKED).forEach(([agent, chance, percent], rank) => {
    const row = meter(add(ranking, "li"), "button", trial.ids[agent], chance, percent, rank < trial.named);
    row.onclick = () => {
      picked = picked === agent ? undefined : agent;
      for (const other of ranking.querySelectorAll("button")) other.ariaPressed = other === row && picked === agent;
      drawCharts();
    };
  });
  if (trial.ids.length > RANKED) add(ranking, "li", { class: "muted" }, `and ${trial.ids.length - RANKED} more`);
  for (const { text, cues } of trial.why) {
    const weights = Object.entries(cues).sort((a, b) => b[1] - a[1]);
    const most = Math.max(...weights.map(([, weight]) => Math.abs(weight)), 3);
    add(why, "p", {}, trial.named ? text : `Not named, but likeliest: ${text}`);
    for (const [cue, weight] of weights) {
      meter(why, "div", cue, Math.abs(weight) / most, `${weight > 0 ? "+" : "−"}${Math.abs(weight).toFixed(1)}`, weight > 0);
    }
  }
}

// The box around each frame, and around all of them. Quantiles keep outliers from setting the zoom.
function framing({ times, starts, xy }) {
  const boxes = times.map((_, frame) => [0, 1].map((side) => {
    const values = xy.subarray(2 * starts[frame], 2 * starts[frame + 1]).filter((_, k) => k % 2 === side);
    return [quantile(values, 0.002), quantile(values, 0.998)];
  }));
  const over = (some, share, measure) => [0, 1].map((side) => quantile(some.map((box) => measure(...box[side])), share));
  const [low, high] = [over(boxes, 0.01, (a) => a), over(boxes, 0.99, (_, b) => b)];
  const middles = boxes.map((_, frame) => {
    const reach = Math.min(4, frame, boxes.length - 1 - frame);
    return over(boxes.slice(frame - reach, frame + reach + 1), 0.5, (a, b) => (a + b) / 2);
  });
  return {
    whole: { middle: low.map((a, side) => (a + high[side]) / 2), size: low.map((a, side) => 1.1 * (high[side] - a)) },
    group: { middles, size: over(boxes, 0.9, (a, b) => 1.6 * (b - a)) },
  };
}

function drawFrame() {
  const { times, starts, who, xy } = trial.playback, frame = Math.floor(position), time = times[frame];
  const canvas = byId("stage"), [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d"), { whole, group } = trial.framing;
  const [middle, size] = byId("follow").checked ? [group.middles[frame], group.size] : [whole.middle, whole.size];
  const zoom = 1 / Math.max(size[0] / width, size[1] / height, 1e-30);
  const place = (row) => [width / 2 + zoom * (xy[2 * row] - middle[0]), height / 2 + zoom * (xy[2 * row + 1] - middle[1])];
  const period = Math.max(trial.edges.slice(0, -1).findLastIndex((edge) => edge <= time), 0);
  const leading = (trial.spells.findLast(([start]) => start <= time) ?? trial.spells[0])[2];
  const crowd = starts[frame + 1] - starts[frame], radius = crowd > 300 ? 2.5 : 5;
  pen.scale(devicePixelRatio, devicePixelRatio);

  const trails = [new Path2D(), new Path2D()], last = new Map();
  for (let row = starts[Math.max(frame - (crowd > 300 ? 3 : TRAIL), 0)]; row < starts[frame + 1]; row++) {
    const [from, to] = [last.get(who[row]), place(row)], trail = trails[+leading.includes(who[row])];
    if (from && Math.hypot(to[0] - from[0], to[1] - from[1]) < height / 2) trail.moveTo(...from), trail.lineTo(...to);
    last.set(who[row], to);
  }
  trails.forEach((trail, leads) => {
    [pen.strokeStyle, pen.lineWidth] = leads ? [LEAD, 2] : ["#0072b233", 1];
    pen.stroke(trail);
  });
  const rows = Array.from({ length: crowd }, (_, k) => starts[frame] + k);
  const marked = (row) => leading.includes(who[row]) || who[row] === picked;
  [pen.font, pen.lineJoin] = ["600 14px system-ui, sans-serif", "round"];
  for (const row of rows.sort((a, b) => marked(a) - marked(b))) {
    const [x, y] = place(row), chance = chanceOf(period, who[row]), leads = leading.includes(who[row]);
    [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [chance === UNSEEN ? "#bbb" : shade(chance), leads ? "black" : FOLLOW, marked(row) ? 2 : 1];
    pen.beginPath(), pen.arc(x, y, marked(row) ? 7 : radius, 0, 7), pen.fill(), pen.stroke();
    if (!marked(row)) continue;
    [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = ["black", "white", 4];
    pen.strokeText(nameOf(who[row]), x + 11, y - 7), pen.fillText(nameOf(who[row]), x + 11, y - 7);
  }
  const bar = roundNumber(140 / zoom);
  [pen.fillStyle, pen.font] = ["#444", "13px system-ui, sans-serif"];
  pen.fillRect(4, height - 8, bar * zoom, 2), pen.fillText(`${brief(bar)} ${trial.unit}`, 4, height - 14);
  byId("frame").value = frame;
  byId("clock").value = `${+time.toFixed(2)} ${trial.timeUnit}`;
  byId("play").textContent = playing ? "Pause" : "Play";
  for (const move of trial.cursors) move(time);
}

function drawCharts() {
  if (!trial.ids) return;
  trial.cursors = [];
  drawTimeline(), drawMeasures(), drawGraph(), drawFrame();
}

function seek(frame, play = false) {
  [position, playing] = [frame, play];
  drawFrame();
}

function show(index) {
  [trial, picked, position] = [{ ...data.trials[index] }, undefined, 0];
  byId("headline").textContent = trial.headline;
  byId("read").textContent = [trial.name || data.title, trial.read].filter(Boolean).join(" · ");
  byId("findings").hidden = !trial.ids;
  if (!trial.ids) return;
  const { who, xy, times } = trial.playback;
  trial.playback = { ...trial.playback, who: unpacked(who, Uint16Array), xy: unpacked(xy, Float32Array) };
  trial.chances = unpacked(trial.chances, Uint8Array);
  trial.measures = Object.fromEntries(Object.entries(trial.measures).map(([key, text]) => [key, unpacked(text, Float64Array)]));
  trial.framing = framing(trial.playback);
  byId("follow").checked = Math.max(...trial.framing.whole.size) > 2 * Math.max(...trial.framing.group.size);
  byId("frame").max = times.length - 1;
  byId("group").textContent = trial.group;
  listFindings(), drawCharts();
}

function animate(before) {
  requestAnimationFrame((now) => {
    if (playing && trial.ids && before) {
      const frames = trial.playback.times.length, rate = Math.min(FRAMES_A_SECOND, frames / 8) * byId("speed").value;
      seek((position + (rate * Math.min(now - before, 200)) / 1000) % frames, true);
    }
    animate(now);
  });
}

document.title = ["Who leads", data.title].filter(Boolean).join(": ");
byId("trials").hidden = !data.individuals.length;
byId("trial").hidden = data.trials.length < 2;
for (const cells of data.individuals.slice(0, RANKED)) {
  const row = add(byId("individuals"), "tr");
  for (const cell of cells) add(row, "td", {}, cell);
}
for (const { name } of data.trials) add(byId("trial"), "option", {}, name);
byId("trial").onchange = (event) => show(event.target.selectedIndex);
byId("frame").oninput = (event) => seek(+event.target.value);
byId("play").onclick = () => seek(position, !playing);
byId("follow").onchange = drawFrame;
onresize = drawCharts;
playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
show(0);
animate();
