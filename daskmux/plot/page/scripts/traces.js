// Each kind of mark as Plotly's traces and shapes.

const DASHES = { solid: "solid", dashed: "dash", dashdot: "dashdot", dotted: "dot" };
const SYMBOLS = {
  o: "circle",
  s: "square",
  "^": "triangle-up",
  D: "diamond",
  v: "triangle-down",
  P: "cross",
  X: "x",
};
const PIXELS_PER_POINT = 1.5;
const MOST_MARKED = 40;
const MOST_ERROR_BARS = 12;
const MOST_WRITTEN_CELLS = 8;
const PALE = "#DDDDDD";

// Plotly reads some HTML in its texts, and formulas between dollar signs.
const literal = (text) =>
  text.replace(/[&<>$]/g, (sign) => `&#${sign.charCodeAt()};`).replaceAll("\n", "<br>");

function shortened(text, longest) {
  const letters = [...text];
  if (letters.length <= longest) return text;
  const end = Math.floor(longest / 3);
  return `${letters.slice(0, longest - end - 1).join("")}…${letters.slice(-end).join("")}`;
}

// Where a point lies in the plane of its chart.
function inThePlane(chart, x, y) {
  if (x === null || y === null) return [null, null];
  if (!chart.disc) return [x, y];
  const reach = y - chart.disc.middle;
  return [reach * Math.cos(x), reach * Math.sin(x)];
}

function path(chart, xs, ys) {
  const points = xs.map((x, at) => inThePlane(chart, x, ys[at]));
  return { x: points.map(([x]) => x), y: points.map(([, y]) => y) };
}

// Several paths as one, with a gap after each.
const joined = (rows) => rows.flatMap((row) => [...row, null]);

function errorBars(mark, which, color) {
  const array = mark.high.map((high, at) => (high === null ? null : high - mark[which][at]));
  const arrayminus = mark.low.map((low, at) => (low === null ? null : mark[which][at] - low));
  return { [`error_${which}`]: { array, arrayminus, color, thickness: 1.3, width: 0 } };
}

function colouring(chart, scale, values) {
  const transform = (value) => (scale.log && value !== null ? Math.log10(value) : value);
  const [low, high] = scale.limits.map(transform);
  const title = { text: literal(scale.label), side: "right" };
  let colorbar = { title, thickness: 12, outlinewidth: 0 };
  if (isMatrix(chart)) {
    const place = { orientation: "h", yref: "container", y: 0, yanchor: "bottom", len: 0.8 };
    colorbar = { ...colorbar, ...place, title: { ...title, side: "bottom" } };
  }
  if (scale.log) {
    colorbar.tickvals = range(Math.floor(high) - Math.ceil(low) + 1).map(
      (at) => at + Math.ceil(low),
    );
    colorbar.ticktext = colorbar.tickvals.map((power) => `10<sup>${power}</sup>`);
  }
  const colorscale = scale.ramp.map((colour, at) => [at / (scale.ramp.length - 1), colour]);
  const showscale = Boolean(scale.label) && !(chart.disc && scale.colours === "angle");
  const colours = values.map((one) => (Array.isArray(one) ? one.map(transform) : transform(one)));
  return { low, high, colours, style: { colorscale, colorbar, showscale } };
}

// The last trace of a mark is the one that can be read, and that stands in the legend.
const TRACES = {
  Line(chart, mark) {
    const hasBand = mark.low && mark.x.length > MOST_ERROR_BARS;
    const isMarked = mark.marker && !hasBand && mark.x.length <= MOST_MARKED;
    const curve = {
      x: mark.x,
      y: mark.y,
      mode: isMarked ? "lines+markers" : "lines",
      line: { color: mark.colour, dash: DASHES[mark.dash] },
      marker: { symbol: SYMBOLS[mark.marker] },
    };
    if (!hasBand) return [{ ...curve, ...(mark.low && errorBars(mark, "y", mark.colour)) }];
    const known = range(mark.x.length).filter((at) => mark.low[at] !== null);
    const back = known.toReversed();
    const x = [...known, ...back].map((at) => mark.x[at]);
    const y = [...known.map((at) => mark.low[at]), ...back.map((at) => mark.high[at])];
    return [{ x, y, mode: "none", fill: "toself", fillcolor: mark.colour, opacity: 0.22 }, curve];
  },

  Dots(chart, mark) {
    const pixels = (points) => Math.max(2, PIXELS_PER_POINT * points);
    const marker = {
      color: mark.colour,
      opacity: 1,
      size: Array.isArray(mark.size) ? mark.size.map(pixels) : pixels(mark.size),
      symbol: SYMBOLS[mark.marker] + (mark.hollow ? "-open" : ""),
      line: { width: mark.hollow ? 1.5 : 0 },
    };
    if (mark.scale) {
      const { low, high, colours, style } = colouring(chart, mark.scale, mark.values);
      const line = { color: "#333333", width: mark.x.length > 1000 ? 0 : 0.5 };
      const color = colours.map((value) => value ?? PALE);
      Object.assign(marker, style, { cmin: low, cmax: high, color, line });
    }
    const intervals = mark.low && errorBars(mark, chart.y.names ? "x" : "y", mark.colour);
    return [{ ...path(chart, mark.x, mark.y), mode: "markers", marker, ...intervals }];
  },

  Bars(chart, mark) {
    const orientation = chart.y.names ? "h" : "v";
    const marker = { color: mark.colour, opacity: 0.7, line: { width: 0 } };
    return [{ type: "bar", x: mark.x, y: mark.y, width: mark.width, orientation, marker }];
  },

  Cells(chart, mark) {
    const { low, high, colours, style } = colouring(chart, mark.scale, mark.values);
    const [y, x] = [mark.y ?? range(colours.length), mark.x ?? range(colours[0].length)];
    const cells = { type: "heatmap", x, y, z: colours, zmin: low, zmax: high, hoverongaps: false };
    if (!mark.x && Math.max(x.length, y.length) <= MOST_WRITTEN_CELLS) {
      const written = (value) =>
        value.toFixed(Math.abs(value) < 10 ? 2 : 0).replace("-0.00", "0.00");
      cells.text = mark.values.map((row) =>
        row.map((value) => (value === null ? "" : written(value))),
      );
      Object.assign(cells, { texttemplate: "%{text}", textfont: { size: 10 } });
    }
    return [{ ...cells, ...style }];
  },

  Segments(chart, mark) {
    const line = { color: mark.colour, width: 1.3 * mark.width, simplify: false };
    const lines = path(chart, joined(mark.x), joined(mark.y));
    return [{ ...lines, mode: "lines", line, opacity: mark.opacity }];
  },

  Boxes(chart, mark) {
    const x = joined(mark.x.map(([from, to]) => [from, to, to, from, from]));
    const y = joined(mark.y.map(([from, to]) => [from, from, to, to, from]));
    const outline = (color, width) => ({ x, y, mode: "lines", line: { color, width } });
    if (mark.hollow) return [outline("white", 3), outline(mark.colour, 1.5)];
    return [
      { ...outline(mark.colour, 0), fill: "toself", fillcolor: mark.colour, hoveron: "points" },
    ];
  },

  // A guide is a shape. This trace only stands for it in the legend.
  Guide: (chart, mark) => [
    { x: [null], y: [null], mode: "lines", line: { color: mark.colour, dash: DASHES[mark.dash] } },
  ],
};

const CORNERS_PER_BOX = 6;

// The point of its mark that Plotly's event is about.
function pointOf(mark, point) {
  if (mark.kind === "Cells")
    return point.pointIndex[0] * mark.values[0].length + point.pointIndex[1];
  return mark.kind === "Boxes" ? Math.floor(point.pointIndex / CORNERS_PER_BOX) : point.pointIndex;
}

// Gives each trace with the chart and the mark that it shows.
function tracesOf(chart) {
  const keyed = new Set();
  return chart.marks.flatMap((mark, number) => {
    const traces = TRACES[mark.kind](chart, mark);
    return traces.map((trace, at) => {
      const isLast = at === traces.length - 1;
      if (trace.marker?.showscale)
        trace.marker.showscale = keyed.size < keyed.add(mark.scale.label).size;
      const common = {
        name: literal(shortened(mark.label ?? "", 40)),
        showlegend: isLast && Boolean(mark.label),
        legendgroup: String(number),
        hoverinfo: isLast && pointCount(mark) ? "none" : "skip",
      };
      return { chart, mark, trace: { ...trace, ...common } };
    });
  });
}

// A line or a band across the whole chart, between two places on the axis `which`.
function across(which, [from, to], style) {
  const other = which === "x" ? "y" : "x";
  const span = { [`${other}ref`]: `${other} domain`, [`${other}0`]: 0, [`${other}1`]: 1 };
  return { [`${which}0`]: from, [`${which}1`]: to, ...span, ...style };
}

function guideShapes(guide) {
  const which = guide.x === null ? "y" : "x";
  const line = { color: guide.colour, dash: DASHES[guide.dash], width: 1.5 };
  const band = { type: "rect", fillcolor: guide.colour, opacity: 0.22, line: { width: 0 } };
  const shapes =
    guide[which] === null
      ? []
      : [across(which, [guide[which], guide[which]], { type: "line", line })];
  return guide.band ? [...shapes, across(which, guide.band, band)] : shapes;
}
