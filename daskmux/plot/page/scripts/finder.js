// Finds a layer or a node in a figure by its name, and shows its numbers and its nearest others.

const N_NEAREST = 8;
const HIGHLIGHT = "#E6007E";

class Finder {
  // `describeRow` may add to what is said of a row.
  constructor(charts, onSelect, describeRow) {
    Object.assign(this, { charts, onSelect, describeRow, name: null });
    const ofChart = (chart) =>
      [chart.y.names ?? [], ...chart.marks.map((mark) => mark.names ?? [])].flat();
    this.names = [...new Set(charts.flatMap(ofChart))];
    this.list = element("datalist", { id: `names-${Finder.count++}` });
    this.input = element("input", {
      type: "search",
      placeholder: "Find a name, then Enter",
      ariaLabel: "Find a name in this figure",
      oninput: () => this.suggest(),
      onchange: () => this.search(),
    });
    this.input.setAttribute("list", this.list.id);
    this.found = element("div", { className: "found", role: "status" });
  }

  static count = 0;

  suggest() {
    const matches = this.names.filter(matcher(this.input.value)).slice(0, 30);
    this.list.replaceChildren(...matches.map((value) => element("option", { value })));
  }

  search() {
    const query = this.input.value;
    const shortest = () => this.names.filter(matcher(query)).sort((a, b) => a.length - b.length)[0];
    const name = this.names.includes(query) ? query : query.trim() ? shortest() : undefined;
    this.select(name ?? null, true);
    if (name === undefined && query.trim())
      this.found.append(`This figure shows no name with “${query}”.`);
  }

  select(name, zoomIn) {
    this.name = name;
    if (name !== null) this.input.value = name;
    const lines =
      name === null ? [] : this.charts.flatMap((chart, number) => this.describe(chart, number));
    this.found.replaceChildren(...(name === null ? [] : [element("b", {}, name), ...lines]));
    this.onSelect(zoomIn);
  }

  rowIn(chart) {
    return chart.y.names?.indexOf(this.name) ?? -1;
  }

  // The points that carry the name, or lie in its row, as [mark, position] pairs.
  pointsIn(chart) {
    const row = this.rowIn(chart);
    const isIt = (mark, at) =>
      mark.names?.[at] === this.name || (row >= 0 && Math.round(mark.y[at]) === row);
    const marks = chart.marks.filter((mark) => ["Dots", "Bars", "Line"].includes(mark.kind));
    const points = marks.flatMap((mark) =>
      range(mark.x.length)
        .filter((at) => isIt(mark, at))
        .map((at) => [mark, at]),
    );
    return points.filter(([mark, at]) => reading(chart, mark, at));
  }

  describe(chart, number) {
    const [row, points] = [this.rowIn(chart), this.pointsIn(chart)];
    const readings = points.slice(0, N_NEAREST).map(([mark, at]) => reading(chart, mark, at));
    if (row >= 0 && this.describeRow) readings.push(this.describeRow(row));
    const panel = this.charts.length > 1 ? `${panelName(chart, number)} – ` : "";
    const withoutName = (pairs) => pairs.filter(([, value]) => value !== this.name);
    const lines = readings.map((pairs) =>
      element("p", {}, panel + readingText(withoutName(pairs), ", ")),
    );
    if (row >= 0 && chart.nearest) {
      const meaning = chart.marks.find((mark) => mark.nearest).scale.label;
      lines.push(
        this.nearest(
          meaning,
          chart.nearest[row].map(([at, value]) => [chart.x.names[at], value]),
        ),
      );
    }
    if (chart.disc && points.length)
      lines.push(this.nearest("angle", nearestInAngle(chart, ...points[0])));
    return lines;
  }

  nearest(meaning, others) {
    const choose = (name) => {
      this.select(name, true);
      this.input.focus();
    };
    const links = others.map(([name, value]) =>
      button(`${name} (${shown(value)})`, () => choose(name)),
    );
    return element("p", { className: "nearest" }, `Nearest by ${meaning}: `, ...links);
  }

  // A line along the chosen row, and rings around the chosen dots.
  highlights(chart) {
    if (this.name === null) return [];
    const [row, line] = [this.rowIn(chart), { color: HIGHLIGHT, width: 2 }];
    if (row >= 0) return [across("y", [row - 0.5, row + 0.5], { type: "rect", line })];
    return this.pointsIn(chart)
      .slice(0, 100)
      .map(([mark, at]) => {
        const [xanchor, yanchor] = inThePlane(chart, mark.x[at], mark.y[at]);
        const ring = { xsizemode: "pixel", ysizemode: "pixel", x0: -10, x1: 10, y0: -10, y1: 10 };
        return { type: "circle", ...ring, xanchor, yanchor, line };
      });
  }
}

function nearestInAngle(chart, chosen, at) {
  const apart = (angle) =>
    Math.PI - Math.abs(Math.PI - (Math.abs(angle - chosen.x[at]) % (2 * Math.PI)));
  const others = chart.marks.flatMap((mark) =>
    (mark.names ?? []).flatMap((name, other) =>
      name === chosen.names[at] || mark.x[other] === null ? [] : [[name, apart(mark.x[other])]],
    ),
  );
  return others.sort((a, b) => a[1] - b[1]).slice(0, N_NEAREST);
}
