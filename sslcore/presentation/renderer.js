// The one renderer. It draws the scenes of scene.py as SVG and holds no learning method.

const MARGIN = { left: 48, right: 10, top: 6, bottom: 38 };
const DEPTH = ["region", "band", "bars", "edges", "baseline", "cursor", "curve", "points", "outline", "marks", "note"];
const PLAY_MILLISECONDS = 6000, WAVE_FRAMES = 40, PATIENCE_MILLISECONDS = 300;
const FLAT = 0.48; // height over width of a chart that is stacked under another panel
const WAITING = "Waiting for Python. If this stays, as after a kernel restart, run the cells above, then run this cell again.";

const safe = (text) => String(text).replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);
const tenth = (value) => Math.round(value * 10) / 10;
const bytes = (base64) => Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));

// Most of a picture outlasts a frame, and these two leave that part alone.
function set(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (node.getAttribute(name) !== String(value)) node.setAttribute(name, value);
  }
}

function write(node, markup) {
  if (node.written !== markup) node.innerHTML = node.written = markup;
}

function add(parent, tag, attributes = {}, text = "") {
  const node = parent.appendChild(document.createElement(tag));
  set(node, attributes);
  node.textContent = text;
  return node;
}

// Undoes viewer.pack.
async function unpack(packed) {
  const stream = new Blob([bytes(packed)]).stream().pipeThrough(new DecompressionStream("deflate"));
  const { content, pool } = await new Response(stream).json();
  const expand = (item) => {
    if (item === null || typeof item !== "object") return item;
    if ("shared" in item) return pool[item.shared];
    for (const key of Object.keys(item)) item[key] = expand(item[key]);
    return item;
  };
  return expand(content);
}

// ---- Drawing ----

// Matplotlib's markers as regular polygons: corners, first angle in degrees, radii.
const POLYGONS = {
  "^": [3, -90, 1.35], s: [4, 45, 1.25], D: [4, 0, 1.3], v: [3, 90, 1.35], P: [8, 0, 1.5, 0.6],
  "<": [3, 180, 1.35], ">": [3, 0, 1.35], p: [5, -90, 1.15], h: [6, -90, 1.1],
};

// A marker's outline, relative to its centre.
function outline(marker, r) {
  if (marker === "x") return `m${-r} ${-r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`;
  if (marker === "o") return `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
  const [count, first, ...radii] = POLYGONS[marker];
  let [x, y, d] = [0, 0, ""];
  for (let i = 0; i < count; i++) {
    const angle = Math.PI * (first / 180 + (2 * i) / count), reach = r * radii[i % radii.length];
    const [toX, toY] = [tenth(reach * Math.cos(angle)), tenth(reach * Math.sin(angle))];
    d += `${i ? "l" : "m"}${tenth(toX - x)} ${tenth(toY - y)}`;
    [x, y] = [toX, toY];
  }
  return d + "z";
}

const path = (d, paint) => `<path d="${d}" ${paint}/>`;
const fill = (color, opacity) => `fill="${safe(color)}" fill-opacity="${opacity}"`;
const stroke = (color, width, dash) =>
  `fill="none" stroke="${safe(color)}" stroke-width="${width}" stroke-linejoin="round"` +
  (dash ? ` stroke-dasharray="5 4"` : "");
const key = (label, glyph, width = 14) =>
  label ? `<span><svg width="${width}" height="14" aria-hidden="true">${glyph}</svg>${safe(label)}</span>` : "";
const trace = (spots) => spots.map((at, i) => (at ? (spots[i - 1] ? "L" : "M") + at : "")).join("");
const stamp = (spots, shape) => spots.map((at) => (at ? `M${at}${shape}` : "")).join("");

// The convex hull of some [x, y] pairs, by Andrew's monotone chain.
function hull(pairs) {
  const half = (sorted) => sorted.reduce((kept, [x, y]) => {
    while (kept.length > 1) {
      const [[ax, ay], [bx, by]] = kept.slice(-2);
      if ((bx - ax) * (y - ay) > (by - ay) * (x - ax)) break;
      kept.pop();
    }
    return [...kept, [x, y]];
  }, []).slice(0, -1);
  pairs.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [...half(pairs), ...half(pairs.reverse())];
}

function line(layer, d, width) {
  const paint = stroke(layer.color, width, layer.dash);
  return { marks: path(d, paint), keys: key(layer.label, path("M0 7H20", paint), 20) };
}

// Each takes a layer, its points as "x y" in pixels, and the view. It gives marks and legend keys.
const LAYERS = {
  region: (layer, spots) => ({
    marks: path(trace(spots), `${fill(layer.color, 0.14)} fill-rule="evenodd"`) +
      path(trace(spots), `${stroke("currentColor", 1)} stroke-opacity=".3"`),
  }),
  band: (layer, spots) => ({ marks: path(trace(spots.filter(Boolean)), fill(layer.color, 0.18)) }),
  bars: (layer, spots) => ({
    marks: path(trace(spots), fill(layer.color, 0.6)),
    keys: key(layer.label, path("M2 2h10v10H2z", fill(layer.color, 0.6))),
  }),
  baseline: (layer, _, view) => line(layer, layer.y[0] === null ? "" : `M0 ${view.y(layer.y[0])}H${view.width}`, 1.6),
  cursor: (layer, _, view) => line(layer, layer.x[0] === null ? "" : `M${view.x(layer.x[0])} 0V${view.height}`, 1),
  curve(layer, spots) {
    const drawn = line(layer, trace(spots), 2);
    if (layer.dots) drawn.marks += path(stamp(spots, outline("o", 3)), fill(layer.color, 1));
    return drawn;
  },
  edges({ starts, ends, strength }, spots, { look }) {
    const levels = Array(6).fill("");
    spots.forEach((from, i) => {
      for (let e = starts[i]; e < starts[i + 1]; e++) {
        if (from && spots[ends[e]]) levels[strength[e]] += `M${from}L${spots[ends[e]]}`;
      }
    });
    const paint = (level) => `${stroke(look.grey, 0.6)} stroke-opacity="${0.08 + 0.08 * level}"`;
    return {
      marks: levels.map((d, level) => path(d, paint(level))).join(""),
      keys: key("edge", path("M1 11L13 3", stroke(look.grey, 1))),
    };
  },
  marks({ shape, color, label }, spots) {
    const ring = shape === "ring", marker = { square: "s", diamond: "D" }[shape] ?? "o";
    const r = ring ? 8 : spots.length > 200 ? 1.8 : spots.length > 50 ? 2.8 : 4;
    const paint = ring ? stroke(color, 1.5) : `${fill(color, 1)} stroke="var(--paper)" stroke-width=".7"`;
    return {
      marks: path(stamp(spots, outline(marker, r)), `class="ssl-marks" ${paint}`),
      keys: key(label, path("M7 7" + outline(marker, ring ? 6 : 4), paint)),
    };
  },
  outline({ color, label }, spots) {
    const angles = Array.from({ length: 16 }, (_, i) => (i * Math.PI) / 8);
    const padded = spots.filter(Boolean).map((at) => at.split(" ").map(Number))
      .flatMap(([x, y]) => angles.map((angle) => [tenth(x + 7 * Math.cos(angle)), tenth(y + 7 * Math.sin(angle))]));
    const loop = trace(hull(padded).map((pair) => pair.join(" ")));
    return {
      marks: path(loop && `${loop}z`, `class="ssl-outline" ${stroke(color, 1.6)}`),
      keys: key(label, path("M6 2h8a5 5 0 0 1 0 10H6A5 5 0 0 1 6 2", stroke(color, 1.6)), 20),
    };
  },
  note({ text, color }, [at], { width }) {
    if (!at) return { marks: "" };
    const [x, y] = at.split(" ").map(Number), anchor = ["start", "middle", "end"][(x > width / 4) + (x > 0.75 * width)];
    const place = `x="${x}" y="${Math.max(12, y - 9)}" text-anchor="${anchor}"`;
    return { marks: `<text class="ssl-note" ${place} color="${safe(color)}">${safe(text)}</text>` };
  },
  points({ classes, given, wrong, strength, names, focus }, spots, { look, width }) {
    const r = tenth(Math.min(3.2, Math.max(1.4, 2.7 * (width / 300) ** 0.5 * (400 / spots.length) ** 0.25)));
    const kinds = look.colors.length; // as in style.class_look
    const color = (c) => (c < 0 ? look.grey : look.colors[c % kinds]);
    const shape = (c, size) =>
      (c < 0 ? outline("o", tenth(0.7 * size)) : outline(look.markers[(c + Math.floor(c / kinds)) % kinds], size));
    const ringed = (c) => `fill="${color(c)}" stroke="currentColor" stroke-width="1.4"`;
    const present = [...new Set(classes)].sort((a, b) => a - b);
    let marks = "";
    const keys = [], isGiven = new Set(given);
    for (const c of present) {
      const levels = Array.from({ length: 6 }, () => []);
      classes.forEach((own, i) => own === c && !isGiven.has(i) && levels[strength?.[i] ?? 5].push(spots[i]));
      levels.forEach((group, level) => {
        if (group.length) marks += path(stamp(group, shape(c, r)), fill(color(c), 0.2 + 0.13 * level));
      });
      const name = c < 0 ? "unlabeled" : (names?.[c] ?? `class ${c}`);
      keys.push(key(name, path("M7 7" + shape(c, 4), fill(color(c), 1))));
    }
    if (wrong) marks += path(stamp(wrong.map((i) => spots[i]), outline("x", 3)), stroke(look.wrong, 1.1));
    const large = given.length > 40 ? 4 : 6;
    // A wrong given label's cross reaches past its marker, and is thin enough to leave the class in view.
    const misled = stamp((wrong ?? []).filter((i) => isGiven.has(i)).map((i) => spots[i]), outline("x", large + 3));
    if (misled) marks += path(misled, stroke("var(--paper)", 6));
    for (const i of given) marks += path(stamp([spots[i]], shape(classes[i], large)), ringed(classes[i]));
    if (misled) marks += path(misled, stroke(look.wrong, 1.8));
    if (focus !== undefined) marks += path(stamp([spots[focus]], outline("o", 10)), stroke("currentColor", 2));
    if (given.length) keys.push(key("given label", path("M7 7" + outline("o", 5), ringed(-1))));
    if (wrong) keys.push(key("wrong", path("M7 7" + outline("x", 3.5), stroke(look.wrong, 1.4))));
    return { marks: `<g class="ssl-points">${marks}</g>`, keys };
  },
};

function axes(panel, view) {
  const { width, height } = view;
  const text = (words, place, anchor = "middle") => `<text ${place} text-anchor="${anchor}">${safe(words)}</text>`;
  const grid = panel.x.ticks.map(([at]) => `M${view.x(at)} 0V${height}`).join("") +
    panel.y.ticks.map(([at]) => `M0 ${view.y(at)}H${width}`).join("");
  return path(grid, `${stroke("currentColor", 1)} stroke-opacity=".07"`) +
    path(`M0 0V${height}H${width}`, `${stroke("currentColor", 1)} stroke-opacity=".45"`) +
    panel.x.ticks.map(([at, words]) => text(words, `x="${view.x(at)}" y="${height + 15}"`)).join("") +
    panel.y.ticks.map(([at, words]) => text(words, `x="-5" y="${view.y(at) + 4}"`, "end")).join("") +
    text(panel.x.label, `x="${width / 2}" y="${height + 32}"`) +
    text(panel.y.label, `transform="translate(${10 - MARGIN.left} ${height / 2}) rotate(-90)"`);
}

// One panel's elements. They outlive frames, so that focus and listeners stay.
function createPanel(parent, look, isNear) {
  const box = add(parent, "div", { class: "ssl-panel" });
  const title = add(box, "p", { class: "ssl-title" });
  const svg = box.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "svg"));
  const legend = add(box, "div", { class: "ssl-legend" });
  svg.setAttribute("role", "img");
  svg.innerHTML = '<g></g><svg overflow="hidden"></svg>';
  const [frame, area] = svg.children;
  let panel, outer = 340, stacked = false;
  const view = {
    look,
    x: (at) => tenth((at / look.units) * view.width),
    y: (at) => tenth((1 - at / look.units) * view.height),
  };

  function draw(next = panel) {
    panel = next;
    view.width = outer - MARGIN.left - MARGIN.right;
    view.height = Math.round(view.width * (stacked && !panel.equal ? FLAT : look.aspect));
    const layers = [...panel.layers].sort((a, b) => DEPTH.indexOf(a.kind) - DEPTH.indexOf(b.kind));
    const drawn = layers.map((layer) => {
      const { x, y } = layer;
      // Far from view, a panel takes its room and gets its legend, but no marks.
      const spots = x && y && (isNear() ? x : []).map((at, i) => (at === null || y[i] === null ? "" : `${view.x(at)} ${view.y(y[i])}`));
      return LAYERS[layer.kind](layer, spots, view);
    });
    const [wide, high] = [view.width + 8, view.height + 8]; // markers on the edge stay whole
    set(svg, {
      viewBox: `${-MARGIN.left} ${-MARGIN.top} ${outer} ${view.height + MARGIN.top + MARGIN.bottom}`,
      "aria-label": [panel.title, panel.y.label, panel.x.label].filter(Boolean).join(", ") || "Plot",
    });
    set(area, { x: -4, y: -4, width: wide, height: high, viewBox: `-4 -4 ${wide} ${high}` });
    write(frame, axes(panel, view));
    write(area, isNear() ? drawn.map(({ marks }) => marks).join("") : "");
    write(title, safe(panel.title));
    write(legend, [...new Set(drawn.flatMap(({ keys }) => keys ?? []))].join(""));
  }

  // Drawing at the true width keeps text the same size on a phone and on a desktop.
  new ResizeObserver(([{ contentRect }]) => {
    const width = Math.round(contentRect.width);
    if (width < 120 || width === outer) return;
    outer = width;
    stacked = parent.children.length > 1 && width > 0.6 * parent.clientWidth;
    requestAnimationFrame(() => draw());
  }).observe(box);
  return { box, svg, view, draw };
}

function createFigure(root, content) {
  root.replaceChildren();
  root.setAttribute("role", "group");
  root.setAttribute("aria-label", content.question);
  add(root, "p", { class: "ssl-question" }, content.question);
  const stage = add(root, "div", { class: "ssl-stage" });
  const dock = add(stage, "div", { class: "ssl-dock" });
  const controls = add(dock, "div", { class: "ssl-controls" });
  const readout = add(dock, "p", { class: "ssl-readout", "aria-live": "polite", "aria-busy": false });
  const row = add(stage, "div", { class: "ssl-panels" });
  add(root, "p", { class: "ssl-description" }, content.description);
  const panels = [];
  let near = false;
  function draw(scene) {
    while (panels.length > scene.panels.length) panels.pop().box.remove();
    scene.panels.forEach((panel, i) => (panels[i] ??= createPanel(row, content, () => near)).draw(panel));
    readout.textContent = scene.readout;
    root.classList.remove("ssl-stale");
  }
  // The picture no longer belongs to the controls, so it is hidden with its numbers.
  function withdraw(reason) {
    readout.textContent = reason;
    root.classList.add("ssl-stale");
  }
  function reveal() {
    if (near) return;
    near = true;
    for (const panel of panels) panel.draw();
  }
  return { controls, panels, readout, draw, withdraw, reveal };
}

// ---- Controls: each calls `choose` with the index of a value ----

function choice(parent, { label, texts, start }, choose) {
  const group = add(parent, "div", { class: "ssl-choice", role: "group", "aria-label": label });
  add(group, "span", {}, label);
  const buttons = texts.map((text, i) => add(group, "button", { type: "button", "aria-pressed": i === start }, text));
  buttons.forEach((button, i) => (button.onclick = () => {
    for (const other of buttons) other.setAttribute("aria-pressed", other === button);
    choose(i);
  }));
}

function slider(parent, { label, texts, start, play }, choose) {
  const box = add(parent, "div", { class: "ssl-slider" });
  const button = play && add(box, "button", { type: "button", class: "ssl-play" }, "Play");
  const caption = add(box, "label", {}, label);
  const value = add(caption, "b", { "aria-hidden": true });
  const last = texts.length - 1;
  const input = add(caption, "input", { type: "range", min: 0, max: last });
  const showValue = (i) => {
    input.value = i;
    input.setAttribute("aria-valuetext", (value.textContent = texts[i]));
  };
  const move = (i) => (showValue(i), choose(i));
  let playing = null, played = false;
  const stop = () => {
    playing = null;
    if (button) button.textContent = "Play";
  };
  showValue(start);
  input.oninput = () => (stop(), move(input.valueAsNumber));
  if (button) button.onclick = async () => {
    if (playing) return stop();
    const run = (playing = Symbol());
    button.textContent = "Pause";
    const pause = Math.min(500, PLAY_MILLISECONDS / texts.length);
    const first = played ? (input.valueAsNumber + 1) % texts.length : 0;
    played = true;
    for (let i = first; playing === run && box.isConnected; i++) {
      await Promise.all([move(i), new Promise((wake) => setTimeout(wake, pause))]);
      if (i === last && playing === run) stop();
    }
  };
}

// ---- Explorers ----

function explore(figure, content, sceneAt) {
  const position = content.controls.map((control) => control.start);
  let busy = null, latest;
  // One request at a time: a fast drag skips to where the slider is now.
  async function catchUp() {
    const run = (latest = Symbol());
    figure.readout.setAttribute("aria-busy", true);
    let asked;
    do {
      asked = String(position);
      // A restarted kernel never answers. The next move asks afresh, and a late answer still counts.
      const overdue = setTimeout(() => {
        figure.withdraw(content.waiting);
        figure.readout.setAttribute("aria-busy", false);
        busy = null;
      }, PATIENCE_MILLISECONDS);
      const { scene, error } = await sceneAt([...position]);
      clearTimeout(overdue);
      if (run !== latest) return;
      if (scene) figure.draw(scene);
      else figure.withdraw(`There is no picture for this setting. ${error}`);
    } while (asked !== String(position));
    figure.readout.setAttribute("aria-busy", false);
    busy = null;
  }
  content.controls.forEach((control, which) =>
    ({ choice, slider })[control.kind](figure.controls, control, (index) => {
      position[which] = index;
      return (busy ??= catchUp());
    }));
}

// Click to label, from the two tables of labeling.py.
function label(figure, content, tables) {
  const { truth, opening, classNames, titles } = content;
  const { x, y } = opening.panels[0].layers.at(-1), n = truth.length;
  let lower, nearest;
  const influence = (i, j) => (i < j ? influence(j, i) : lower[(i * (i + 1)) / 2 + j]);
  let labels = [...content.labels], brush = 0, focus, wave;
  let shown = opening.panels.map(({ layers }) => layers.at(-1).classes);

  function lookUpClasses() {
    const given = [...labels.keys()].filter((i) => labels[i] >= 0);
    const reached = labels.map((_, i) => {
      const sums = Array(classNames.at(-1)[0] + 1).fill(0);
      for (const j of given) sums[labels[j]] += influence(i, j);
      const top = Math.max(...sums);
      return top > 0 ? sums.indexOf(top) : -1;
    });
    // A point with no class takes that of the closest point that has one.
    return [reached, labels].map((known) =>
      labels.map((own, i) => (own >= 0 ? own : (known[nearest[i].find((j) => known[j] >= 0)] ?? -1))));
  }

  function draw() {
    const given = [...labels.keys()].filter((i) => labels[i] >= 0), open = n - given.length;
    const scores = shown.map((classes) => {
      const right = classes.filter((c, i) => labels[i] < 0 && c === truth[i]).length;
      return open && given.length ? `${((100 * right) / open).toFixed(1)}%` : "–";
    });
    const panels = shown.map((classes, p) => {
      const { layers, ...rest } = opening.panels[p];
      const wrong = [...classes.keys()].filter((i) => classes[i] >= 0 && classes[i] !== truth[i]);
      const points = { ...layers.at(-1), classes, given, wrong, focus };
      return { ...rest, title: `${titles[p]}: ${scores[p]}`, layers: [...layers.slice(0, -1), points] };
    });
    const facts = { labels: given.length, open, spread: scores[0], copied: scores[1] };
    const readout = content.readout.replace(/{(\w+)}/g, (_, name) => facts[name]);
    figure.draw({ panels, readout: given.length ? readout : "No labels yet. Click a point." });
  }

  // After a click, points change in the order of the clicked point's influence on them.
  async function update(clicked) {
    figure.readout.setAttribute("aria-busy", true);
    const unpacked = await tables();
    lower ??= new Float32Array(bytes(unpacked.influence).buffer);
    nearest = unpacked.nearest;
    const [spread, copied] = lookUpClasses();
    const still = clicked === undefined || matchMedia("(prefers-reduced-motion)").matches;
    const before = still ? spread : shown[0];
    const pending = [...spread.keys()].filter((i) => spread[i] !== before[i] && labels[i] < 0)
      .sort((i, j) => influence(j, clicked) - influence(i, clicked));
    const perFrame = Math.ceil(pending.length / WAVE_FRAMES);
    shown = [[...spread], copied];
    for (const i of pending) shown[0][i] = before[i];
    cancelAnimationFrame(wave);
    (function advance() {
      for (const i of pending.splice(0, perFrame)) shown[0][i] = spread[i];
      figure.readout.setAttribute("aria-busy", pending.length > 0);
      draw();
      if (pending.length) wave = requestAnimationFrame(advance);
    })();
  }

  function toggle(i) {
    const wanted = brush ? classNames[brush - 1][0] : truth[i];
    labels[i] = labels[i] === wanted ? -1 : wanted;
    update(i);
  }

  const cheapest = (cost) => x.reduce((best, _, i) => (cost(i) < cost(best) ? i : best), 0);
  const texts = ["the true class", ...classNames.map(([, name]) => name)];
  choice(figure.controls, { label: "A click gives", texts, start: 0 }, (index) => (brush = index));
  const actions = add(figure.controls, "div", { class: "ssl-choice" });
  for (const [text, next] of [["Clear", Array(n).fill(-1)], ["Reset", content.labels]]) {
    add(actions, "button", { type: "button" }, text).onclick = () => ((labels = [...next]), update());
  }

  for (const { svg, view } of figure.panels) {
    svg.setAttribute("tabindex", 0);
    svg.setAttribute("role", "application");
    svg.setAttribute("aria-description", "Arrow keys choose a point. Enter labels it.");
    svg.onclick = ({ clientX, clientY }) => {
      const box = svg.getBoundingClientRect(), scale = svg.viewBox.baseVal.width / box.width;
      const at = { x: (clientX - box.left) * scale - MARGIN.left, y: (clientY - box.top) * scale - MARGIN.top };
      const distance = (i) => Math.hypot(view.x(x[i]) - at.x, view.y(y[i]) - at.y);
      // A given label is drawn large, so a click anywhere on it counts as a hit.
      const hit = cheapest((i) => (labels[i] >= 0 && distance(i) < 7 ? distance(i) - 7 : distance(i)));
      if (distance(hit) < 40) toggle(hit);
    };
    svg.onblur = () => focus !== undefined && ((focus = undefined), draw());
    svg.onkeydown = (event) => {
      const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
      if (!step && event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      event.stopPropagation(); // the book turns its page on an arrow key
      if (focus === undefined) focus = cheapest((i) => Math.hypot(x[i] - content.units / 2, y[i] - content.units / 2));
      else if (!step) return toggle(focus);
      else {
        const cost = (i) => {
          const [dx, dy] = [x[i] - x[focus], y[i] - y[focus]], ahead = dx * step[0] + dy * step[1];
          return ahead > 0 ? ahead + 2 * Math.abs(dx * step[1] - dy * step[0]) : Infinity;
        };
        const next = cheapest(cost);
        if (cost(next) < Infinity) focus = next;
      }
      draw();
    };
  }
}

// Lays an explorer out. The function that it returns draws the marks and unpacks the other frames.
function mount(root, content, packed, askKernel) {
  const figure = createFigure(root, content);
  let unpacked;
  const tables = () => (unpacked ??= unpack(packed));
  const lookUp = async (position) => ({
    scene: (await tables()).frames[position.reduce((at, i, c) => at * content.controls[c].texts.length + i, 0)],
  });
  figure.draw(content.opening);
  if (content.truth) label(figure, content, tables);
  else explore(figure, { ...content, waiting: askKernel ? WAITING : "Loading…" }, askKernel ?? lookUp);
  root.dataset.state = "ready";
  return () => (figure.reveal(), tables().then(() => (root.dataset.drawn = true)));
}

// In the HTML book, an explorer is drawn when it comes near, takes the focus or is printed.
// The event "ssl-draw" on the window draws them all, as for a screenshot of a whole page.
function mountPage() {
  for (const root of document.querySelectorAll(".ssl-explorer:not([data-state])")) {
    const [content, packed] = [...root.querySelectorAll("script")].map((script) => script.textContent);
    const wake = mount(root, JSON.parse(content), packed);
    new IntersectionObserver((seen) => seen.some((entry) => entry.isIntersecting) && wake(), { rootMargin: "500px" })
      .observe(root);
    for (const name of ["focusin", "input"]) root.addEventListener(name, wake);
    for (const name of ["beforeprint", "ssl-draw"]) window.addEventListener(name, wake);
  }
}

// In Jupyter, through anywidget.
function render({ model, el }) {
  const waiting = new Map();
  model.on("msg:custom", (answer) => {
    waiting.get(answer.id)?.(answer);
    waiting.delete(answer.id);
  });
  const root = add(el, "div", { class: "ssl-explorer" });
  const askKernel = (position) => new Promise((resolve) => {
    const id = Math.random();
    waiting.set(id, resolve);
    try {
      model.send({ id, position });
    } catch {
      // The kernel is gone. The explorer says so when no answer comes.
    }
  });
  mount(root, JSON.parse(model.get("content")), model.get("packed"), askKernel)();
  // Otherwise JupyterLab takes the arrow keys to move between cells.
  for (const control of root.querySelectorAll("input, button, [tabindex]")) {
    control.setAttribute("data-lm-suppress-shortcuts", true);
  }
}

export default { render };
