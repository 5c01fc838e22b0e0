// One figure: its plots, the controls above them, and its numbers below.

const CONFIG = {
  displaylogo: false,
  doubleClick: false,
  showTips: false,
  modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d"]],
};
const LEAST_PANEL_WIDTH = 300;
const ROWS_IN_VIEW = 30;

// From a blob, the browser compiles the library in the background while the page is filled.
const plotlyLoaded = unpacked(document.querySelector("#library"))
  .blob()
  .then((blob) => {
    const script = element("script", { src: URL.createObjectURL(blob) });
    document.head.append(script);
    return new Promise((resolve) => (script.onload = resolve));
  });

class FigureView {
  constructor(root, data) {
    Object.assign(this, { root, data });
    this.tree = data.tree && new TreeCutter(data, () => this.finder.select(this.finder.name));
    this.charts = data.tree ? data.charts.slice(1) : data.charts;
    this.plots = this.charts.map((chart) => ({ chart, box: element("div"), zoom: {} }));
    this.grid = element("div", { className: "plots" }, ...this.plots.map(({ box }) => box));
    if (this.tree) this.plots[0].box.className = "wide";
    else if (this.charts.length === 1) this.grid.classList.add("single");

    const named = this.tree ? this.charts.slice(0, 1) : this.charts;
    this.finder = new Finder(
      named,
      (zoomIn) => this.showSelected(zoomIn),
      this.tree?.groupOf.bind(this.tree),
    );
    this.title = this.tree?.title ?? element("p", { className: "title" }, data.title);
    root.append(
      this.toolbar(),
      this.tree?.controls ?? "",
      this.finder.found,
      this.title,
      this.grid,
    );
    if (data.left_out.length) {
      const shownPart = `To stay quick, this page shows ${data.left_out.join("; ")}.`;
      root.append(
        element(
          "p",
          { className: "note left-out" },
          `${shownPart} daskmux export writes the whole result.`,
        ),
      );
    }
    if (this.tree) root.append(folded("The groups at this cut", () => this.tree.table.root));
    const table = () => new DataTable(root.dataset.name, ...numbersOf(data.charts)).root;
    root.append(folded("The numbers in this figure", table));
  }

  toolbar() {
    const reset = () => {
      this.plots.forEach((plot) => (plot.zoom = {}));
      this.finder.input.value = "";
      this.finder.select(null);
    };
    const save = (kind, make) => async () =>
      download(`_${this.root.dataset.name}.${kind}`, await make());
    return element(
      "div",
      { className: "bar" },
      ...(this.finder.names.length ? [this.finder.input, this.finder.list] : []),
      button("Reset view", reset),
      element(
        "span",
        { className: "end" },
        button(
          "SVG",
          save("svg", () => this.asSvg()),
        ),
        button(
          "PNG",
          save("png", async () => asPng(await this.asSvg())),
        ),
        button(
          "CSV",
          save("csv", () => csv(...numbersOf(this.data.charts))),
        ),
      ),
    );
  }

  // Requests that come while a drawing is under way are served together by the next.
  draw() {
    this.root.ariaBusy = "true";
    this.next ??= (this.current ?? plotlyLoaded).then(async () => {
      [this.current, this.next] = [this.next, null];
      const wanted = this.tree
        ? this.plots.length - 1
        : Math.min(this.data.columns, this.plots.length);
      const columns = clamp(Math.floor(this.root.clientWidth / LEAST_PANEL_WIDTH), 1, wanted || 1);
      this.grid.style.setProperty("--columns", columns);
      for (const plot of this.plots) {
        await this.drawPlot(plot);
        await new Promise((resolve) => setTimeout(resolve));
      }
      this.root.ariaBusy = String(Boolean(this.next));
    });
    return this.next;
  }

  async drawPlot(plot) {
    const { chart, box, zoom } = plot;
    const width = box.clientWidth || LEAST_PANEL_WIDTH;
    const highlights = this.finder.highlights(chart);
    const state = JSON.stringify([width, zoom, highlights, this.tree?.step]);
    if (state === plot.drawnState) return;
    plot.drawnState = state;
    const isTree = this.tree && plot === this.plots[0];
    const { traces, layout } = isTree
      ? this.tree.plot(width, zoom)
      : { traces: plot.traces ?? tracesOf(chart), layout: layoutOf(chart, width, zoom) };
    if (this.tree && !isTree && chart.x.label === "number of groups")
      layout.shapes.push(...this.tree.ownCutShapes());
    if (this.data.shared) layout.yaxis.autorangeoptions = this.sharedReach();
    layout.shapes.push(...highlights);
    layout.dragmode = box.layout?.dragmode ?? layout.dragmode;
    const isNew = !plot.traces;
    plot.traces = traces;
    await Plotly.react(
      box,
      traces.map(({ trace }) => trace),
      layout,
      CONFIG,
    );
    if (isNew) this.listen(plot);
  }

  // Panels with shared axes all reach as far as any of them.
  sharedReach() {
    const marks = this.charts.flatMap((chart) => chart.marks);
    const values = marks
      .flatMap((mark) => [mark.y, mark.low, mark.high].flat())
      .filter(Number.isFinite);
    const ends = [Math.min, Math.max].map((end) => values.reduce((a, b) => end(a, b), values[0]));
    return values.length ? { include: ends } : {};
  }

  listen(plot) {
    const read = ({ points: [point] }) => {
      const { chart, mark } = plot.traces[point.curveNumber];
      return reading(chart, mark, pointOf(mark, point)) ?? [];
    };
    plot.box.on("plotly_hover", (event) =>
      showTooltip(readingText(read(event), "\n"), event.event),
    );
    plot.box.on("plotly_unhover", () => showTooltip(""));
    plot.box.on("plotly_click", (event) => {
      const name = read(event)
        .map(([, value]) => value)
        .find((value) => this.finder.names.includes(value));
      if (name !== undefined) this.finder.select(name, false);
    });
    plot.box.on("plotly_relayout", (changes) => {
      const moved = ["xaxis", "yaxis"].filter((axis) => `${axis}.range[0]` in changes);
      moved.forEach((axis) => (plot.zoom[axis] = [...plot.box.layout[axis].range]));
      if (moved.length) plot.drawnState = null;
      if (moved.length && (plot.chart.x.names || plot.chart.y.names)) this.draw();
    });
  }

  // Where not every row is named, finding one zooms in until its neighbours are.
  showSelected(zoomIn) {
    for (const plot of zoomIn ? this.plots : []) {
      const [row, count] = [this.finder.rowIn(plot.chart), plot.chart.y.names?.length];
      if (row < 0 || count <= ROWS_IN_VIEW) continue;
      const inView = plot.box.clientWidth < NARROW ? ROWS_IN_VIEW / 2 : ROWS_IN_VIEW;
      const first = clamp(row - Math.floor(inView / 2), 0, count - inView) - 0.5;
      plot.zoom = { yaxis: [first + inView, first] };
      if (isMatrix(plot.chart)) plot.zoom.xaxis = [first, first + inView];
    }
    this.draw();
  }

  // The plots as they stand on the page, under the figure's title.
  async asSvg() {
    const part = (tag, attributes, ...children) => {
      const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
      for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
      made.append(...children);
      return made;
    };
    const [frame, title] = [this.grid.getBoundingClientRect(), this.title.textContent];
    const top = title ? 24 : 0;
    const size = Math.min(14, (1.8 * frame.width) / title.length);
    const font = { "text-anchor": "middle", "font-family": FONT.family, "font-size": size };
    const svg = part(
      "svg",
      { width: Math.ceil(frame.width), height: Math.ceil(frame.height + top) },
      part("rect", { width: "100%", height: "100%", fill: "white" }),
      part("text", { x: "50%", y: 18, ...font }, title),
    );
    for (const { box } of this.plots) {
      const { x, y } = box.getBoundingClientRect();
      const { width, height } = box.layout;
      const source = await Plotly.toImage(box, {
        format: "svg",
        width,
        height,
        imageDataOnly: true,
      });
      const picture = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
      svg.append(
        part("g", { transform: `translate(${x - frame.x} ${y - frame.y + top})` }, picture),
      );
    }
    return new XMLSerializer().serializeToString(svg);
  }
}

async function asPng(svg, scale = 3) {
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = element("canvas", { width: scale * image.width, height: scale * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

// A part that is made when it is first opened.
function folded(title, make) {
  const details = element("details", {}, element("summary", {}, title));
  details.addEventListener("toggle", () => details.append(make()), { once: true });
  return details;
}

function showTooltip(text, event) {
  const tooltip = Object.assign(document.querySelector("#tooltip"), {
    textContent: text,
    hidden: !text,
  });
  if (!text || !event) return;
  tooltip.style.left = "0";
  tooltip.style.left = `${clamp(event.clientX + 14, 0, innerWidth - tooltip.offsetWidth - 20)}px`;
  tooltip.style.top = `${clamp(event.clientY + 14, 0, innerHeight - tooltip.offsetHeight - 4)}px`;
}
