// What each point of a mark says, as [heading, value] pairs. Tooltips, the finder and a figure's
// table of numbers all read it here.

function axisHeadings(chart) {
  if (chart.disc) return ["angle", "radius"];
  const [x, y] = [chart.x.label || "x", chart.y.label || "y"];
  return [x === y ? `other ${x}` : x, y];
}

function placeOn(axis, at) {
  if (axis.names) return axis.names[Math.round(at)];
  return axis.dates ? (at?.replace(/(T00:00)?(:00)?\.000$/, "") ?? null) : at;
}

function pointCount(mark) {
  if (mark.kind === "Cells") return mark.values.length * mark.values[0].length;
  if (mark.kind === "Guide") return mark.label ? 1 : 0;
  const isDecoration = mark.kind === "Segments" || (mark.kind === "Boxes" && mark.hollow);
  return isDecoration ? 0 : mark.x.length;
}

// Gives null where the mark has no value.
function reading(chart, mark, at) {
  const [xHeading, yHeading] = axisHeadings(chart);
  const position = (x, y) => {
    const pairs = [
      [xHeading, placeOn(chart.x, x)],
      [yHeading, placeOn(chart.y, y)],
    ];
    const visible = pairs.filter((_, which) => ![chart.x, chart.y][which].hidden);
    return chart.y.names ? visible.reverse() : visible;
  };
  const pairs = mark.label ? [[chart.legend.split("\n")[0] || "series", mark.label]] : [];
  if (mark.kind === "Guide") {
    return [...pairs, mark.x === null ? [yHeading, mark.y] : [xHeading, placeOn(chart.x, mark.x)]];
  }
  if (mark.kind === "Cells") {
    const [row, column] = [Math.floor(at / mark.values[0].length), at % mark.values[0].length];
    const value = mark.values[row][column];
    if (value === null) return null;
    const place = position(mark.x?.[column] ?? column, mark.y?.[row] ?? row);
    return [...place, [mark.scale.label || "value", value]];
  }
  if (mark.kind === "Boxes") {
    const [from, to] = mark.x[at].map((x) => placeOn(chart.x, x));
    const row = chart.y.names
      ? [[yHeading, placeOn(chart.y, (mark.y[at][0] + mark.y[at][1]) / 2)]]
      : [];
    return [...pairs, ...row, ["from", from], ["to", to]];
  }
  if (mark.x[at] === null || mark.y[at] === null) return null;
  if (mark.names && mark.names[at] !== placeOn(chart.y, mark.y[at]))
    pairs.unshift(["name", mark.names[at]]);
  pairs.push(...position(mark.x[at], mark.y[at]));
  if (mark.low) pairs.push(["low", mark.low[at]], ["high", mark.high[at]]);
  if (mark.scale?.label) pairs.push([mark.scale.label, mark.values[at]]);
  for (const [heading, values] of Object.entries(mark.details ?? {}))
    pairs.push([heading, values[at]]);
  return pairs;
}

const readingText = (pairs, separator) =>
  pairs.map(([heading, value]) => `${heading}: ${shown(value)}`).join(separator);

// Every reading of some charts, as one table.
function numbersOf(charts) {
  const columns = new Map();
  const rows = [];
  const columnOf = (heading) => columns.get(heading) ?? columns.set(heading, columns.size).size - 1;
  charts.forEach((chart, number) => {
    const panel = charts.length > 1 ? [["panel", panelName(chart, number)]] : [];
    for (const mark of chart.marks) {
      for (const at of range(pointCount(mark))) {
        const pairs = reading(chart, mark, at);
        if (!pairs) continue;
        const row = [];
        for (const [heading, value] of [...panel, ...pairs]) row[columnOf(heading)] = value;
        rows.push(row);
      }
    }
  });
  const everyColumn = range(columns.size);
  return [[...columns.keys()], rows.map((row) => everyColumn.map((at) => row[at] ?? null))];
}

const panelName = (chart, number) => chart.title.replaceAll("\n", "; ") || String(number + 1);
