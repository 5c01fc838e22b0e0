// The frame of a chart as Plotly's layout: axes, names, titles and the disc.

const FONT = { family: "Helvetica, Arial, sans-serif", size: 12, color: "#1b1f23" };
const LINE_HEIGHT = 15;
const LETTER_WIDTH = 6.5;
const NARROW = 560;
const TOOLBAR_HEIGHT = 32;

const isMatrix = (chart) =>
  Boolean(chart.y.names) &&
  chart.x.label === chart.y.label &&
  chart.x.names?.length === chart.y.names.length;

// A text for Plotly, broken into lines that fit a width in pixels.
function wrapped(text, width) {
  const most = Math.floor(width / LETTER_WIDTH);
  const lines = text.match(new RegExp(`\\S.{0,${most}}(?=\\s|$)|\\S{1,${most}}`, "gmu")) ?? [];
  return literal(lines.join("\n"));
}

// On a logarithmic axis, Plotly takes ranges and the places of notes as powers of ten.
const onAxis = (axis, at) => (axis.log ? Math.log10(at) : at);

const longestName = (width) => (width < NARROW ? 14 : 30);

function namesWidth(axis, width) {
  const longest = axis.names.reduce((most, name) => Math.max(most, name.length), 0);
  return LETTER_WIDTH * Math.min(longest, longestName(width));
}

// As many names as fit, of the positions in view. Zooming in shows more.
function namedTicks(axis, [start, end], pixels, width) {
  const first = Math.max(0, Math.ceil(Math.min(start, end)));
  const last = Math.min(axis.names.length - 1, Math.floor(Math.max(start, end)));
  const count = Math.max(0, last - first + 1);
  const stride = Math.max(1, Math.ceil((count * LINE_HEIGHT) / pixels));
  const tickvals = range(Math.ceil(count / stride)).map((at) => first + at * stride);
  const ticktext = tickvals.map((at) => literal(shortened(axis.names[at], longestName(width))));
  return { tickvals, ticktext, ticks: stride > 1 ? "outside" : "" };
}

function axisLayout(chart, which, pixels, width, zoomed) {
  const axis = chart[which];
  const hasCells = chart.marks.some((mark) => mark.kind === "Cells");
  const layout = {
    type: axis.dates ? "date" : axis.log ? "log" : "linear",
    title: { text: wrapped(axis.label, pixels), standoff: 8, font: { size: 12 } },
    visible: !axis.hidden && !chart.disc,
    side: axis.opposite ? "right" : undefined,
    automargin: true,
    zeroline: false,
    showgrid: Boolean(axis.names) && which === "y" && !hasCells && !axis.opposite,
    showline: !(hasCells && axis.names),
    ticks: "outside",
    ticklen: 3,
    ticklabeloverflow: "allow",
    exponentformat: "power",
    minexponent: axis.log ? 3 : 6,
  };
  const margin = hasCells ? 0.5 : Math.max(0.6, 0.01 * axis.names?.length);
  const limits = axis.limits ?? (axis.names && [-margin, axis.names.length - 1 + margin]);
  const isReversed = axis.reverse !== (which === "y" && Boolean(axis.names));
  if (zoomed) layout.range = zoomed;
  else if (limits)
    layout.range = (isReversed ? limits.toReversed() : limits).map((at) => onAxis(axis, at));
  else layout.autorange = isReversed ? "reversed" : true;

  if (axis.names) {
    Object.assign(layout, namedTicks(axis, layout.range, pixels, width), {
      tickfont: { size: 11 },
    });
    if (which === "x" && isMatrix(chart) && namesWidth(axis, width) > 60) {
      Object.assign(layout, { showticklabels: false, ticks: "" });
      if (axis.label && width >= NARROW) layout.title.text += ", in the order of the rows";
    }
    if (which === "y" && width < NARROW && namesWidth(axis, width) > 60) layout.title.text = "";
  } else if (axis.ticks) {
    layout.tickvals = Object.keys(axis.ticks).map(Number);
    layout.ticktext = Object.values(axis.ticks).map(literal);
  } else if (axis.whole) {
    const places = limits ?? chart.marks.flatMap((mark) => mark[which] ?? []);
    if (places.every((at) => Math.abs(at) < 12)) layout.dtick = 1;
  }
  return layout;
}

function heightOf(chart, width) {
  if (isMatrix(chart))
    return clamp(Math.min(0.8 * width, 240 + 40 * chart.y.names.length), 380, 760);
  if (chart.shape !== "free") return clamp(width + 30, 300, 660);
  if (chart.y.names) return clamp(150 + 20 * chart.y.names.length, 300, 660);
  return clamp(0.6 * width, 320, 420);
}

// `zoom` holds the ranges that the reader chose, by axis.
function layoutOf(chart, width, zoom) {
  const title = wrapped(chart.title, width - 30);
  const top = TOOLBAR_HEIGHT + (title ? 17 * title.split("<br>").length : 0);
  const labels = chart.marks
    .filter((mark) => mark.label)
    .map((mark) => Math.min(40, mark.label.length));
  const entryWidth = 50 + LETTER_WIDTH * Math.max(0, ...labels);
  const isBeside = chart.legend && width >= NARROW;
  const legendRows = isBeside
    ? 0
    : Math.ceil(labels.length / Math.max(1, Math.floor((width - 80) / entryWidth)));
  const height = heightOf(chart, width) + top - TOOLBAR_HEIGHT + 20 * legendRows;
  const room = height - top - (isMatrix(chart) ? 130 : 60);
  const below = {
    orientation: "h",
    yref: "container",
    y: 0,
    yanchor: "bottom",
    x: 0.5,
    xanchor: "center",
  };
  const hasGaps = chart.marks.some(
    (mark) => mark.kind === "Cells" && mark.scale.colours !== "greys",
  );
  const layout = {
    width,
    height,
    font: FONT,
    margin: { t: top, l: 10, r: 14, b: 10 },
    title: {
      text: title,
      font: { size: 13 },
      x: 0.5,
      yref: "container",
      y: 1 - (TOOLBAR_HEIGHT + 8) / height,
      yanchor: "bottom",
    },
    xaxis: axisLayout(chart, "x", 0.6 * width, width, zoom.xaxis),
    yaxis: axisLayout(chart, "y", room, width, zoom.yaxis),
    legend: {
      title: { text: literal(chart.legend) },
      tracegroupgap: 0,
      itemsizing: "trace",
      ...(isBeside ? {} : below),
    },
    showlegend: labels.length > 0,
    plot_bgcolor: hasGaps ? PALE : "white",
    modebar: { bgcolor: "#FFFFFF00", color: "#8b949c", activecolor: "#0072B2" },
    barmode: "overlay",
    hovermode: "closest",
    // On a touch screen, dragging must scroll the page until the reader picks a tool.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    shapes: chart.marks.filter((mark) => mark.kind === "Guide").flatMap(guideShapes),
    annotations: writtenNames(chart),
  };
  if (chart.shape !== "free") layout.yaxis.scaleanchor = "x";
  if (chart.disc) addDisc(layout, chart, zoom);
  if (chart.message) layout.annotations.push(paperNote(chart.message, 0.5, "middle"));
  return layout;
}

const paperNote = (text, y, yanchor) => ({
  text: literal(text),
  xref: "paper",
  yref: "paper",
  x: 0.5,
  y,
  yanchor,
  showarrow: false,
});

// In a disc, the names of hubs would cover each other in the middle, so they fan out.
function writtenNames(chart) {
  const dots = chart.marks.flatMap((mark) =>
    (mark.names ? mark.written : []).map((at) => ({
      name: mark.names[at],
      x: mark.x[at],
      y: mark.y[at],
    })),
  );
  const placed = dots.filter(({ x, y }) => x !== null && y !== null).sort((a, b) => a.x - b.x);
  return placed.map((dot, number) => {
    const [x, y] = inThePlane(chart, onAxis(chart.x, dot.x), onAxis(chart.y, dot.y));
    const text = literal(shortened(dot.name, 20));
    const note = {
      x,
      y,
      text,
      font: { size: 10 },
      arrowwidth: 0.6,
      arrowcolor: "#666666",
      bgcolor: "#FFFFFFB0",
    };
    if (!chart.disc) return { ...note, ax: 10, ay: number % 2 ? 12 : -12, xanchor: "left" };
    const [angle, reach] = [
      (2 * Math.PI * (number + 0.5)) / placed.length,
      (number % 2 ? 0.5 : 0.68) * chart.disc.radius,
    ];
    return {
      ...note,
      axref: "x",
      ayref: "y",
      ax: reach * Math.cos(angle),
      ay: reach * Math.sin(angle),
    };
  });
}

function addDisc(layout, chart, zoom) {
  const { middle, radius, rings, rim_colours: colours } = chart.disc;
  const onRim = (turn, reach = radius) => [
    reach * Math.cos(2 * Math.PI * turn),
    reach * Math.sin(2 * Math.PI * turn),
  ];
  const label = (text, [x, y], color) =>
    layout.annotations.push({ text, x, y, showarrow: false, font: { size: 10, color } });
  const circle = (reach, color) =>
    layout.shapes.push({
      type: "circle",
      x0: -reach,
      x1: reach,
      y0: -reach,
      y1: reach,
      layer: "below",
      line: { color, width: 1 },
    });
  for (const ring of rings) {
    circle(ring - middle, PALE);
    label(shown(ring), [0, middle - ring], "#666666");
  }
  if (new Set(colours).size === 1) circle(radius, colours[0]);
  else {
    colours.forEach((color, at) => {
      const [[x0, y0], [x1, y1]] = [at, at + 1].map((end) => onRim(end / colours.length));
      layout.shapes.push({ type: "line", x0, y0, x1, y1, line: { color, width: 4 } });
    });
  }
  ["0", "π/2", "π", "3π/2"].forEach((text, at) =>
    label(text, onRim(at / 4, 1.09 * radius), FONT.color),
  );
  for (const axis of ["xaxis", "yaxis"]) {
    Object.assign(layout[axis], {
      autorange: false,
      range: zoom[axis] ?? [-1.17 * radius, 1.17 * radius],
    });
  }
  layout.annotations.push(paperNote(chart.x.label, 0, "top"));
  layout.margin.b = 26;
}
