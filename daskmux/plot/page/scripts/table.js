// A table that sorts by any column, filters by one or by all, and downloads as CSV.

const ROWS_AT_ONCE = 100;
const ROWS_IN_PRINT = 5000;

class DataTable {
  constructor(title, header, rows) {
    Object.assign(this, { header, rows, sortedBy: null, descending: false });
    this.query = element("input", {
      type: "search",
      placeholder: "Filter: words, or > 0.5",
      ariaLabel: `Filter ${title}`,
      oninput: () => this.update(),
    });
    this.column = element(
      "select",
      { ariaLabel: "Column to filter", onchange: () => this.update() },
      ...["any column", ...header].map((name) => element("option", {}, name)),
    );
    this.count = element("output");
    this.headings = header.map((name, at) =>
      element(
        "th",
        { scope: "col" },
        button(name, () => this.sort(at)),
      ),
    );
    this.body = element("tbody");
    this.more = button("Show more rows", () =>
      this.show(this.body.rows.length + 10 * ROWS_AT_ONCE),
    );
    const file = `_${title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_")}.csv`;
    const save = () => download(file, csv(header, this.kept), "text/csv");
    const head = element("thead", {}, element("tr", {}, ...this.headings));
    const table = element("table", { ariaLabel: title }, head, this.body);
    const controls = [
      this.query,
      this.column,
      this.count,
      button("CSV", save, { className: "end" }),
    ];
    this.root = element(
      "div",
      { className: "table" },
      element("div", { className: "bar" }, ...controls),
      element("div", { className: "rows", tabIndex: 0 }, table, this.more),
    );
    addEventListener("beforeprint", () => this.show(ROWS_IN_PRINT));
    this.update();
  }

  sort(column) {
    this.descending = this.sortedBy === column && !this.descending;
    this.sortedBy = column;
    this.headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    this.headings[column].setAttribute("aria-sort", this.descending ? "descending" : "ascending");
    this.update();
  }

  update(rows = this.rows) {
    this.rows = rows;
    const query = this.query.value.trim();
    this.kept = query ? rows.filter(rowFilter(query, this.column.selectedIndex - 1)) : [...rows];
    if (this.sortedBy !== null) this.kept.sort(rowOrder(this.sortedBy, this.descending));
    this.count.value = `${this.kept.length.toLocaleString("en")} of ${counted(rows.length, "row")}`;
    this.show(ROWS_AT_ONCE);
  }

  show(count) {
    const cell = (text) => element("td", { className: text.length > 40 ? "long" : "" }, text);
    const line = (row) => element("tr", {}, ...row.map(shown).map(cell));
    this.body.replaceChildren(...this.kept.slice(0, count).map(line));
    this.more.hidden = count >= this.kept.length;
  }
}

// A query such as "> 0.5" compares numbers. Any other looks for its words.
function rowFilter(query, column) {
  const cells = (row) => (column < 0 ? row : [row[column]]);
  const [, signs, number] = query.match(/^([<>]=?|=)\s*(\S+)$/) ?? [];
  if (signs && !Number.isNaN(Number(number))) {
    const holds = (cell) =>
      typeof cell === "number" && signs.includes("<=>"[Math.sign(cell - number) + 1]);
    return (row) => cells(row).some(holds);
  }
  const matches = matcher(query);
  return (row) => matches(cells(row).map(shown).join(" "));
}

// Empty cells come last in either direction.
function rowOrder(column, descending) {
  const byText = new Intl.Collator("en", { numeric: true }).compare;
  return (first, second) => {
    const [a, b] = [first[column], second[column]];
    if (a === null || b === null) return (a === null) - (b === null);
    const order = typeof a === "number" && typeof b === "number" ? a - b : byText(a, b);
    return descending ? -order : order;
  };
}
