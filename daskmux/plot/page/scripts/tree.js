// A tree that the reader cuts anywhere: its branches, the frames and the table of groups follow.

class TreeCutter {
  constructor(data, redraw) {
    [this.branches, this.matrix] = data.charts;
    Object.assign(this, data.tree, { storedStep: data.tree.step, storedTitle: data.title, redraw });
    this.count = this.order.length;
    const [made, left] = this.branches.marks;
    this.forks = { x: [...made.x, ...left.x], y: [...made.y, ...left.y] };

    const input = (type, ariaLabel) => {
      const oninput = ({ target }) =>
        target.value && target.validity.valid && this.cut(this.count - target.value);
      return element("input", { type, ariaLabel, min: 1, max: this.count, oninput });
    };
    this.inputs = [input("range", "Number of groups"), input("number", "Number of groups, typed")];
    const back = button("Back to the result's cut", () => this.cut(this.storedStep));
    this.controls = element("div", { className: "bar" }, "Groups", ...this.inputs, back);
    this.title = element("p", { className: "title", ariaLive: "polite" });
    this.table = new DataTable("groups at this cut", ["group", "size", "layers"], []);
    this.update();
  }

  cut(step) {
    this.step = step;
    this.update();
    this.redraw();
  }

  update() {
    const groups = this.count - this.step;
    this.inputs.forEach((input) => Number(input.value) !== groups && (input.value = groups));
    const scores = Object.entries(this.scores).filter(([, values]) => values[this.step] !== null);
    const worth = scores
      .map(([name, values]) => `${name}\u00a0=\u00a0${values[this.step].toFixed(4)}`)
      .join(", ");
    const which =
      this.step === this.storedStep ? this.storedTitle : `Your cut: ${counted(groups, "group")}`;
    this.title.textContent = worth ? `${which} (${worth})` : which;
    this.groups = this.groupsOfRows();
    const names = this.matrix.y.names;
    const rows = this.groups.map((group, number) => [
      number,
      group.length,
      group.map((row) => names[row]).join("; "),
    ]);
    this.table.update(rows.sort((a, b) => b[1] - a[1]));
  }

  // The rows in each group. Groups are numbered as `daskmux cut` does: as their first layers come.
  groupsOfRows() {
    const top = range(this.count + this.step);
    for (let merge = this.step - 1; merge >= 0; merge--) {
      for (const child of this.merges[merge]) top[child] = top[this.count + merge];
    }
    const groups = new Map(range(this.count).map((layer) => [top[layer], []]));
    this.order.forEach((layer, row) => groups.get(top[layer]).push(row));
    return [...groups.values()];
  }

  groupOf(row) {
    const number = this.groups.findIndex((group) => group.includes(row));
    const marked = this.branches.marks.find((mark) =>
      mark.names?.includes(this.matrix.y.names[row]),
    );
    return [
      ["group", number],
      ["layers in it", this.groups[number].length],
      ...Object.entries(marked?.details ?? {}).map(([heading, [value]]) => [heading, value]),
    ];
  }

  // The tree and the matrix at this cut, as one plot whose rows zoom together.
  plot(width, zoom) {
    const [made, left, ...others] = this.branches.marks;
    const part = (mark, from, to) => ({
      ...mark,
      x: this.forks.x.slice(from, to),
      y: this.forks.y.slice(from, to),
    });
    const marks = [
      part(made, 0, this.step),
      part(left, this.step),
      ...others.filter((mark) => mark.kind !== "Guide"),
    ];
    const branches = tracesOf({ ...this.branches, marks });
    branches.forEach(({ trace }) => (trace.xaxis = "x2"));

    const [cells, frames] = this.matrix.marks;
    const spans = this.groups
      .filter((rows) => rows.length > 1)
      .map((rows) => [rows[0] - 0.5, rows.at(-1) + 0.5]);
    const matrix = { ...this.matrix, marks: [cells, { ...frames, x: spans, y: spans }] };
    const layout = layoutOf(matrix, width, zoom);
    layout.xaxis.domain = [0.22, 1];
    layout.xaxis2 = {
      ...axisLayout(this.branches, "x", 0.2 * width, width),
      domain: [0, 0.21],
      nticks: 3,
      fixedrange: true,
    };
    layout.plot_bgcolor = "white";
    const whole = { xref: "x domain", yref: "y domain", x0: 0, x1: 1, y0: 0, y1: 1 };
    layout.shapes.push({
      type: "rect",
      ...whole,
      layer: "below",
      fillcolor: PALE,
      line: { width: 0 },
    });
    const line = guideShapes({
      x: this.cut_heights[this.step] ?? NaN,
      colour: frames.colour,
      dash: "dashed",
    });
    if (this.cut_heights[this.step] !== null) layout.shapes.push({ ...line[0], xref: "x2" });
    return { traces: [...tracesOf(matrix), ...branches], layout };
  }

  // On the curves below, the reader's cut stands beside the result's.
  ownCutShapes() {
    const guide = { x: this.count - this.step, colour: FONT.color, dash: "solid" };
    return this.step === this.storedStep ? [] : guideShapes(guide);
  }
}
